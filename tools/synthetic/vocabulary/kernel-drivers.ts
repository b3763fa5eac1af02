/** What the kernel logs after init starts: modules, disks, network cards, and its usual complaints. */
export const KERNEL_DRIVERS = String.raw`
Booting Linux on physical CPU 0x0000000000 [0x413fd0c1]
psci: probing for conduit method from ACPI.
CPU features: detected: GIC system register CPU interface
arch_timer: cp15 timer(s) running at 25.00MHz (virt).
hv_vmbus: registering driver hv_netvsc
xen_netfront: Initialising Xen virtual ethernet driver
ena 0000:00:05.0: Elastic Network Adapter (ENA) found at mem febf4000, mac addr 
ACPI Error: Aborting method \_SB.PCI0.LPCB.EC0 due to previous error (AE_NOT_FOUND) (20210730/psparse-529)
ACPI BIOS Error (bug): Could not resolve symbol [\_SB.PCI0], AE_NOT_FOUND
ACPI Warning: SystemIO range 0x0000000000000428-0x000000000000042F conflicts with OpRegion 
ACPI: video: Video Device [GFX0] (multi-head: yes  rom: no  post: no)
input: Video Bus as /devices/LNXSYSTM:00/LNXSYBUS:00/PNP0A08:00/LNXVIDEO:00/input/input4
ACPI: battery: Slot [BAT0] (battery present)
Floppy drive(s): fd0 is 2.88M AMI BIOS
FDC 0 is a S82078B
piix4_smbus 0000:00:01.3: SMBus Host Controller at 0x700, revision 0
i801_smbus 0000:00:1f.3: SMBus using PCI interrupt
virtio-pci 0000:00:03.0: virtio_pci: leaving for legacy driver
virtio_blk virtio2: [vda] 41943040 512-byte logical blocks (21.5 GB/20.0 GiB)
 vda: vda1 vda14 vda15
virtio_net virtio0 ens3: renamed from eth0
e1000: Intel(R) PRO/1000 Network Driver - version 7.3.21-k8-NAPI
e1000: Copyright (c) 1999-2006 Intel Corporation.
e1000 0000:00:03.0 eth0: (PCI:33MHz:32-bit) 00:00:5e:00:53:01
e1000 0000:00:03.0 eth0: Intel(R) PRO/1000 Network Connection
e1000: enp0s3 NIC Link is Up 1000 Mbps Full Duplex, Flow Control: RX
VMware vmxnet3 virtual NIC driver - version 1.7.0.0-k-NAPI
vmxnet3 0000:0b:00.0 ens192: intr type 3, mode 0, 3 vectors allocated
vmw_vmci 0000:00:07.7: Using capabilities 0xc
Guest personality initialized and is active
VMCI host device registered (name=vmci, major=10, minor=122)
Initialized host personality
Fusion MPT base driver 3.04.20
Fusion MPT SPI Host driver 3.04.20
mptbase: ioc0: Initiating bringup
VMware PVSCSI driver - version 1.0.7.0-k
vmw_pvscsi: using MSI-X
scsi host2: Virtio SCSI HBA
scsi target2:0:0: Beginning Domain Validation
vboxguest: loading out-of-tree module taints kernel.
vboxguest: module verification failed: signature and/or required key missing - tainting kernel
vboxguest: Successfully loaded version 
input: VirtualBox mouse integration as /devices/pci0000:00/0000:00:04.0/input/input7
nvme nvme0: pci function 0000:00:04.0
nvme nvme0: 2/0/0 default/read/poll queues
 nvme0n1: p1 p2 p3
GPT:Primary header thinks Alt. header is not at the end of the disk.
GPT:Alternate GPT header not at the end of the disk.
GPT: Use GNU Parted to correct GPT errors.
ahci 0000:00:1f.2: AHCI 0001.0000 32 slots 6 ports 1.5 Gbps 0x3f impl SATA mode
ahci 0000:00:1f.2: flags: 64bit ncq sntf stag pm led clo only pio slum part 
ata3: SATA max UDMA/133 abar m4096@0xfebd1000 port 0xfebd1100 irq 28
ata4: SATA link down (SStatus 0 SControl 300)
ata3: SATA link up 3.0 Gbps (SStatus 123 SControl 300)
ata3.00: ATA-6: VBOX HARDDISK, 1.0, max UDMA/133
ata3.00: 41943040 sectors, multi 128: LBA48 NCQ (depth 31/32)
ata3.00: configured for UDMA/133
ata2.00: ATAPI: QEMU DVD-ROM, 2.5+, max UDMA/100
scsi 0:0:0:0: Direct-Access     QEMU     QEMU HARDDISK    2.5+ PQ: 0 ANSI: 5
scsi 1:0:0:0: CD-ROM            NECVMWar VMware SATA CD00 1.00 PQ: 0 ANSI: 5
sd 0:0:0:0: Power-on or device reset occurred
sd 0:0:0:0: Attached scsi generic sg0 type 0
sd 0:0:0:0: [sda] 41943040 512-byte logical blocks: (21.5 GB/20.0 GiB)
sd 0:0:0:0: [sda] 4096-byte physical blocks
sd 0:0:0:0: [sda] Write Protect is off
sd 0:0:0:0: [sda] Mode Sense: 00 3a 00 00
sd 0:0:0:0: [sda] Assuming drive cache: write through
sd 0:0:0:0: [sda] Preferred minimum I/O size 512 bytes
 sda: sda1 sda2 sda3
sd 0:0:0:0: [sda] Attached SCSI disk
sr 1:0:0:0: [sr0] scsi3-mmc drive: 4x/4x cd/rw xa/form2 cdda tray
cdrom: Uniform CD-ROM driver Revision: 3.20
sr 1:0:0:0: Attached scsi CD-ROM sr0
xhci_hcd 0000:00:14.0: xHCI Host Controller
xhci_hcd 0000:00:14.0: new USB bus registered, assigned bus number 1
xhci_hcd 0000:00:14.0: hcc params 0x200077c1 hci version 0x100 quirks 0x0000000000009810
xhci_hcd 0000:00:14.0: Host supports USB 3.0 SuperSpeed
usb usb1: New USB device strings: Mfr=3, Product=2, SerialNumber=1
usb usb1: Product: UHCI Host Controller
usb usb1: Manufacturer: Linux 5.4.0-169-generic ehci_hcd
usb usb1: SerialNumber: 0000:00:01.2
hub 1-0:1.0: USB hub found
hub 1-0:1.0: 2 ports detected
usb usb2: We don't know the algorithms for LPM for this host, disabling LPM.
usb 1-1: new full-speed USB device number 2 using uhci_hcd
usb 1-2: new high-speed USB device number 3 using xhci_hcd
usb 1-2: USB disconnect, device number 3
usb-storage 1-2:1.0: USB Mass Storage device detected
input: QEMU QEMU USB Tablet as /devices/pci0000:00/0000:00:01.2/usb1/1-1/1-1:1.0/0003:0627:0001.0001/input/input5
hid-generic 0003:0627:0001.0001: input,hidraw0: USB HID v1.10 Mouse [VMware VMware Virtual USB Mouse] on usb-0000:00:01.2-1/input0
input: VirtualPS/2 VMware VMMouse as /devices/platform/i8042/serio1/input/input3
input: ImExPS/2 Generic Explorer Mouse as /devices/platform/i8042/serio1/input/input4
input: PC Speaker as /devices/platform/pcspkr/input/input6
ACPI: bus type drm_connector registered
[TTM] Zone  kernel: Available graphics memory: 2015348 KiB
[TTM] Initializing DMA pool allocator
[drm] Supports vblank timestamp caching Rev 2 (21.10.2013).
[drm] No driver support for vblank timestamp query.
vmwgfx 0000:00:0f.0: vgaarb: deactivate vga console
[drm] Capabilities: rect copy, cursor, cursor bypass, cursor bypass 2, 8bit emulation, alpha cursor, extended fifo, multimon, pitchlock, irq mask, display topology, gmr, traces, gmr2, screen object 2, command buffers
[drm] Maximum display memory size is 16384 kiB
[drm] Initialized i915 1.6.0 20201103 for 0000:00:02.0 on minor 0
fbcon: bochs-drmdrmfb (fb0) is primary device
Console: switching to colour frame buffer device 128x48
virtio_gpu virtio0: [drm] fb0: virtio_gpudrmfb frame buffer device
raid6: avx2x4   gen() 28412 MB/s
raid6: sse2x2   xor()  8214 MB/s
raid6: using algorithm avx2x4 gen() 28412 MB/s
raid6: .... xor() 17420 MB/s, rmw enabled
raid6: using avx2x2 recovery algorithm
xor: automatically using best checksumming function   avx       
async_tx: api initialized (async)
Btrfs loaded, crc32c=crc32c-intel, zoned=yes, fsverity=yes
BTRFS info (device sda3): disk space caching is enabled
SGI XFS with ACLs, security attributes, scrub, quota, no debug enabled
XFS (dm-0): Starting recovery (logdev: internal)
XFS (dm-0): Ending clean mount
xfs filesystem being remounted at / supports timestamps until 2038 (0x7fffffff)
EXT4-fs (sda1): mounted filesystem with ordered data mode. Opts: (null)
EXT4-fs (sda1): re-mounted. Opts: errors=remount-ro
EXT4-fs (dm-0): INFO: recovery required on readonly filesystem
EXT4-fs (dm-0): write access will be enabled during recovery
EXT4-fs (dm-0): orphan cleanup on readonly fs
EXT4-fs (vda1): resizing filesystem from 548091 to 5214459 blocks
FAT-fs (sda15): Volume was not properly unmounted. Some data may be corrupt. Please run fsck.
ISO 9660 Extensions: Microsoft Joliet Level 3
Adding 2097148k swap on /dev/mapper/rhel-swap.  Priority:-2 extents:1 across:2097148k FS
ip_tables: (C) 2000-2006 Netfilter Core Team
SELinux: 32768 avtab hash slots, 112704 rules.
SELinux:  8 users, 14 roles, 5036 types, 316 bools, 1 sens, 1024 cats
SELinux:  Permission watch_with_perm in class filesystem not defined in policy.
SELinux:  Completing initialization.
SELinux:  Setting up existing superblocks.
SELinux:  Converting 2412 SID table entries...
SELinux:  policy capability open_perms=1
SELinux:  policy capability extended_socket_class=1
SELinux:  policy capability always_check_network=0
SELinux:  policy capability cgroup_seclabel=1
SELinux:  policy capability nnp_nosuid_transition=1
SELinux:  policy capability genfs_seclabel_symlinks=1
SELinux: the above unknown classes and permissions will be allowed
printk: systemd: 19 output lines suppressed due to ratelimiting
Loading iSCSI transport class v2.0-870.
iscsi: registered transport (tcp)
FS-Cache: Netfs 'nfs' registered for caching
NFS: Registering the id_resolver key type
RPC: Registered named UNIX socket transport module.
RPC: Registered udp transport module.
RPC: Registered tcp NFSv4.1 backchannel transport module.
lp: driver loaded but no devices found
ppdev: user-space parallel port driver
loop0: detected capacity change from 0 to 130960
intel_rapl_common: Found RAPL domain package
iTCO_wdt: Intel TCO WatchDog Timer Driver v1.11
snd_hda_codec_realtek hdaudioC0D0: autoconfig for ALC256: line_outs=1 (0x14/0x0/0x0/0x0/0x0) type:speaker
input: HDA Intel PCH HDMI/DP,pcm=3 as /devices/pci0000:00/0000:00:1f.3/sound/card0/input12
cfg80211: Loading compiled-in X.509 certificates for regulatory database
platform regulatory.0: Direct firmware load for regulatory.db failed with error -2
Bluetooth: HCI device and connection manager initialized
Bluetooth: L2CAP socket layer initialized
Bluetooth: BNEP (Ethernet Emulation) ver 1.3
Bluetooth: BNEP filters: protocol multicast
wlp2s0: RX AssocResp from 00:00:5e:00:53:01 (capab=0x411 status=0 aid=1)
kauditd_printk_skb: 12 callbacks suppressed
nf_conntrack version 0.5.0 (16384 buckets, 65536 max)
nf_conntrack: default automatic helper assignment has been turned off for security reasons and CT-based firewall rule not found. Use the iptables CT target to attach helpers instead.
Ebtables v2.0 registered
IPv6: ADDRCONF(NETDEV_UP): eth0: link is not ready
IPv6: ADDRCONF(NETDEV_CHANGE): eth0: link becomes ready
8021q: adding VLAN 0 to HW filter on device eth0
bridge: filtering via arp/ip/ip6tables is no longer available by default. Update your scripts to load br_netfilter if you need this.
Bridge firewalling registered
virbr0: port 1(virbr0-nic) entered blocking state
Warning: Deprecated Driver is detected: nft_compat will not be maintained in a future major release and may be disabled
block dm-0: the capability attribute has been deprecated.
hrtimer: interrupt took 4281736 ns
perf: interrupt took too long (2512 > 2500), lowering kernel.perf_event_max_sample_rate to 79500
workqueue: e1000_watchdog [e1000] hogged CPU for >10000us 4 times, consider switching to WQ_UNBOUND
blk_update_request: I/O error, dev fd0, sector 0 op 0x0:(READ) flags 0x0 phys_seg 1 prio class 0
app[2143]: segfault at 0 ip 00007f3a2c1d5e10 sp 00007ffd4b2a1c08 error 4 in libc.so.6[
Out of memory: Killed process 2143 (java) total-vm:4194304kB, anon-rss:2097152kB, file-rss:0kB, shmem-rss:0kB, UID:1000 pgtables:4096kB oom_score_adj:0
"echo 0 > /proc/sys/kernel/hung_task_timeout_secs" disables this message.
Call Trace:
 <TASK>
 dump_stack_lvl+0x48/0x70
 ? __pfx_kthread+0x10/0x10
 ret_from_fork+0x22/0x30
 do_syscall_64+0x5c/0xc0
RIP: 0033:0x7f3a2c1d5e10
RSP: 002b:00007ffd4b2a1c08 EFLAGS: 00000246 ORIG_RAX: 
CS:  0010 DS: 0000 ES: 0000 CR0: 0000000080050033
CPU: 0 PID: 2143 Comm: kworker/0:1 Not tainted 
 entry_SYSCALL_64_after_hwframe+0x44/0xa9
Freezing user space processes ... (elapsed 0.001 seconds) done.`;
