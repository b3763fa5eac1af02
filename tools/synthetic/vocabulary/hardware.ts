/** Kernel lines that only some machines have: servers, laptops, and guests of Hyper-V, Xen and EFI firmware. */
export const HARDWARE = String.raw`
microcode: microcode updated early to revision 0xf4, date = 2023-02-23
x86/split lock detection: #AC: crashing the kernel on kernel split_locks and warning on user-space split_locks
efi: ACPI=0x7fb7e000 ACPI 2.0=0x7fb7e014 SMBIOS=0x7f9ab000 SMBIOS 3.0=0x7f9a9000 MEMATTR=0x7e6b8018 ESRT=0x7e6c1298 MOKvar=0x7f980000 RNG=0x7fb73018 TPMEventLog=0x7d1f5018 
efi: Remove mem54: MMIO range=[0xe0000000-0xefffffff] (256MB) from e820 map
efi: Not removing mem55: MMIO range=[0xfe000000-0xfe010fff] (68KB) from e820 map
extended physical RAM map:
reserve setup_data: [mem 0x0000000000100000-0x00000000007fffff] usable
Kernel is locked down from EFI Secure Boot mode; see man kernel_lockdown.7
esrt: Reserving ESRT space from 0x000000007e6c1298 to 0x000000007e6c12d0.
DMI: Amazon EC2 t3.medium/, BIOS 1.0 10/16/2017
DMI: Google Google Compute Engine/Google Compute Engine, BIOS Google 
DMI: Microsoft Corporation Virtual Machine/Virtual Machine, BIOS Hyper-V UEFI Release v4.1 
DMI: Dell Inc. PowerEdge R640/
Hyper-V: privilege flags low 0x2e7f, high 0x3b8030, hints 0x24c2c, misc 0xe4bed7b6
Hyper-V: Using hypercall for remote TLB flush
clocksource: hyperv_clocksource_tsc_page: mask: 0xffffffffffffffff max_cycles: 0x24e6a1710, max_idle_ns: 440795202120 ns
hv_utils: Registering HyperV Utility Driver
Netfront and the Xen platform PCI driver have been compiled for this kernel: unplug emulated NICs.
blkfront: xvda: barrier or flush: disabled; persistent grants: disabled; indirect descriptors: enabled;
 gran_size: 64K 	chunk_size: 64K 	num_reg: 10  	lose cover RAM: 0G
Reserving Intel graphics memory at [mem 0x7b800000-0x7f7fffff]
DMAR: DRHD base: 0x000000fed90000 flags: 0x0
DMAR: dmar0: reg_base_addr fed90000 ver 1:0 cap 1c0000c40660462 ecap 19e2ff0505e
DMAR: RMRR base: 0x0000007b000000 end: 0x0000007f7fffff
DMAR-IR: IOAPIC id 2 under DRHD base  0xfed91000 IOMMU 1
DMAR-IR: Queued invalidation will be enabled to support x2apic and Intr-remapping.
DMAR: Intel(R) Virtualization Technology for Directed I/O
x86/cpu: SGX disabled by BIOS.
smpboot: CPU0: AMD EPYC 7763 64-Core Processor (family: 0x19, model: 0x1, stepping: 0x1)
smpboot: CPU0: Intel(R) Core(TM) i7-8550U CPU @ 1.80GHz
Performance Events: Fam17h+ core perfctr, AMD PMU driver.
Speculative Return Stack Overflow: Mitigation: Safe RET
ACPI: SSDT 0xFFFF9A4C41B2E000 0005DC (v02 PmRef  Cpu0Ist  00003000 INTL 20160527)
ACPI: EC: interrupt blocked
ACPI: EC: EC_CMD/EC_SC=0x66, EC_DATA=0x62
ACPI: \_SB_.PCI0.LPCB.EC0_: Boot DSDT EC used to handle transactions and events
ACPI: \_SB_.PCI0.RP01.PXSX.WRST: New power resource
ACPI: \_SB_.PR00: Found 3 idle states
HEST: Table parsing has been initialized.
pci 0000:00:1c.0: Adding to iommu group 7
pci 0000:01:00.0: supports D1 D2
pci 0000:01:00.0: 31.504 Gb/s available PCIe bandwidth, limited by 8.0 GT/s PCIe x4 link at 0000:00:1d.0 (capable of 63.012 Gb/s with 16.0 GT/s PCIe x4 link)
pci 0000:03:00.0: disabling ASPM on pre-1.1 PCIe device.  You can enable it with 'pcie_aspm=force'
pci 0000:00:1d.0: PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)
Monitor-Mwait will be used to enter C-1 state
thermal LNXTHERM:00: registered as thermal_zone0
ACPI: thermal: Thermal Zone [TZ00] (28 C)
input: Lid Switch as /devices/LNXSYSTM:00/LNXSYBUS:00/PNP0C0D:00/input/input0
ERST: Error Record Serialization Table (ERST) support is initialized.
pstore: Registered efi_pstore as persistent store backend
pstore: Using crash dump compression: deflate
tpm_tis MSFT0101:00: 2.0 TPM (device-id 0x1B, rev-id 22)
intel_pstate: Intel P-state driver initializing
intel_pstate: HWP enabled
[drm] Initialized simpledrm 1.0.0 20200625 for simple-framebuffer.0 on minor 0
fbcon: Deferring console take-over
integrity: Loaded X.509 cert 'Microsoft Corporation UEFI CA 2011: 
integrity: Loaded X.509 cert 'Microsoft Windows Production PCA 2011: 
integrity: Loading X.509 certificate: UEFI:MokListRT (MOKvar table)
Lockdown: swapper/0: hibernation is restricted; see man kernel_lockdown.7
wmi_bus wmi_bus-PNP0C14:00: WQBC data block query control method not found
intel-lpss 0000:00:15.0: enabling device (0000 -> 0002)
sdhci: Secure Digital Host Controller Interface driver
e1000e 0000:00:1f.6: Interrupt Throttling Rate (ints/sec) set to dynamic conservative mode
e1000e 0000:00:1f.6 eth0: (PCI Express:2.5GT/s:Width x1) 
igb: Intel(R) Gigabit Ethernet Network Driver
igb 0000:01:00.0: Using MSI-X interrupts. 8 rx queue(s), 8 tx queue(s)
r8169 0000:02:00.0 eth0: jumbo features [frames: 9194 bytes, tx checksumming: ko]
r8169 0000:02:00.0 enp2s0: Link is Up - 1Gbps/Full - flow control rx/tx
mlx5_core 0000:3b:00.0: firmware version: 16.35.2000
bond0: (slave eno1): Enslaving as a backup interface with an up link
megaraid_sas 0000:18:00.0: FW now in Ready state
ata1.00: ACPI cmd f5/00:00:00:00:00:00 (SECURITY FREEZE LOCK) filtered out
ata1.00: supports DRM functions and may not be fully accessible
md/raid1:md0: active with 2 out of 2 mirrors
IPMI message handler: version 39.2
ipmi_si: IPMI System Interface driver
ipmi_si IPI0001:00: IPMI kcs interface initialized
EDAC MC0: Giving out device to module skx_edac controller 
mei_me 0000:00:16.0: enabling device (0000 -> 0002)
mc: Linux media interface: v0.10
videodev: Linux video capture interface: v2.00
Intel(R) Wireless WiFi driver for Linux
iwlwifi 0000:00:14.3: loaded firmware version 
i915 0000:00:02.0: [drm] Finished loading DMC firmware i915/kbl_dmc_ver1_04.bin (v1.4)
snd_hda_intel 0000:00:1f.3: bound 0000:00:02.0 (ops i915_audio_component_bind_ops [i915])
amdgpu 0000:03:00.0: amdgpu: ring comp_1.0.0 uses VM inv eng 1 on hub 0
nvidia: module license 'NVIDIA' taints kernel.
Disabling lock debugging due to kernel taint
CPU1: Package temperature above threshold, cpu clock throttled (total events = 1)
PM: suspend entry (deep)
printk: Suspending console(s) (use no_console_suspend to debug)
ACPI: PM: Waking up from system sleep state S3`;
