/** The messages of systemd and its daemons, from the initrd to shutdown. */
export const SYSTEMD = `
systemd 237 running in system mode. (+PAM +AUDIT +SELINUX +IMA +APPARMOR +SMACK +SYSVINIT +UTMP +LIBCRYPTSETUP +GCRYPT +GNUTLS +ACL +XZ +LZ4 +SECCOMP +BLKID +ELFUTILS +KMOD -IDN2 +IDN -PCRE2 default-hierarchy=hybrid)
Running in initial RAM disk.
No hostname configured, using default hostname.
Set hostname to <localhost.localdomain>.
Initializing machine ID from random generator.
Runtime journal (/run/log/journal/) is 8.0M, max 78.5M, 70.5M free.
Runtime journal is using 8.0M (max allowed 91.9M, trying to leave 137.9M free of 911.6M available → current limit 91.9M).
Collecting audit messages is disabled.
Inserted module 'autofs4'
Module 'msr' is built in
dracut-057-52.git20240104.el9
Using kernel command line parameters: rd.driver.pre=btrfs BOOT_IMAGE=(hd0,msdos1)/vmlinuz-
Scanning devices sda2  for LVM logical volumes rhel/root rhel/swap
/usr/sbin/fsck.xfs: XFS file system.
/dev/sda1: clean, 312/65536 files, 41822/262144 blocks
Switching root.
Received SIGTERM from PID 1 (systemd).
Journal stopped
Successfully loaded SELinux policy in 412.318ms.
Relabelled /dev, /dev/shm, /run, /sys/fs/cgroup in 24.127ms.
bpf-lsm: LSM BPF program attached
Configuration file /etc/systemd/system/app.service is marked world-inaccessible. This has no effect as configuration data is accessible via APIs without restrictions. Proceeding anyway.
Configuration file /etc/systemd/system/app.service is marked executable. Please remove executable permission bits. Proceeding anyway.
/lib/systemd/system/dbus.socket:5: ListenStream= references a path below legacy directory /var/run/, updating /var/run/dbus/system_bus_socket → /run/dbus/system_bus_socket; please update the unit file accordingly.
/lib/systemd/system/plymouth-start.service:17: Unit configured to use KillMode=none. This is unsafe, as it disables systemd's process lifecycle management for the service. Please update your service to use a safer KillMode=, such as 'mixed' or 'control-group'. Support for KillMode=none is deprecated and will eventually be removed.
Standard output type syslog is obsolete, automatically updating to journal. Please update your unit file, and consider removing the setting altogether.
SysV service '/etc/init.d/network' lacks a native systemd unit file. Automatically generating a unit file for compatibility. Please update package to include a native systemd unit file, in order to make it more safe and robust.
/etc/rc.d/rc.local is not marked executable, skipping.
systemd-journald.service: unit configures an IP firewall, but the local system does not support BPF/cgroup firewalling.
(This warning is only shown for the first unit using IP firewalling.)
Expecting device dev-ttyS0.device - /dev/ttyS0...
Activating swap /swap.img...
Activated swap /swapfile.
Condition check resulted in Rebuild Hardware Database being skipped.
was skipped because all trigger condition checks failed.
was skipped because no trigger condition checks were met.
was skipped because of a failed condition check (ConditionNeedsUpdate=/etc).
(ConditionSecurity=measured-uki).
(ConditionVirtualization=!container).
(ConditionKernelCommandLine=snapd_recovery_mode).
(ConditionPathExists=/sys/firmware/efi/efivars/StubPcrKernelImage-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f).
proc-sys-fs-binfmt_misc.automount: Got automount request for /proc/sys/fs/binfmt_misc, triggered by 612 (systemd-binfmt)
File /var/log/journal/system.journal corrupted or uncleanly shut down, renaming and replacing.
Data hash table of /run/log/journal/system.journal has a fill level at 75.0 (3414 of 4551 items, 2621440 file size, 767 bytes per hash table item), suggesting rotation.
Journal header limits reached or header out-of-date, rotating.
Forwarding to syslog missed 12 messages.
Network interface NamePolicy= disabled on kernel command line, ignoring.
link_config: autonegotiation is unset or enabled, the speed and duplex are not writable.
Could not generate persistent MAC address for veth0: No such file or directory
sda: Process '/usr/bin/unshare -m /usr/bin/snap auto-import --mount=/dev/sda' failed with exit code 1.
/usr/lib/tmpfiles.d/var.conf:14: Duplicate line for path "/var/log", ignoring.
Creating group 'systemd-coredump' with GID 997.
Enumeration completed
eth0: Configuring with /run/systemd/network/10-netplan-eth0.network.
eth0: IPv6 successfully enabled
eth0: Link DOWN
eth0: Lost carrier
eth0: DHCP lease lost
. IN DS 20326 8 2 e06d44b80b8f1d39a95c0b0d7c65d08458e880409bbc683457104237c7f8ec8d
Negative trust anchors: home.arpa 10.in-addr.arpa 16.172.in-addr.arpa 17.172.in-addr.arpa 18.172.in-addr.arpa 19.172.in-addr.arpa 20.172.in-addr.arpa 21.172.in-addr.arpa 22.172.in-addr.arpa 23.172.in-addr.arpa 24.172.in-addr.arpa 25.172.in-addr.arpa 26.172.in-addr.arpa 27.172.in-addr.arpa 28.172.in-addr.arpa 29.172.in-addr.arpa 30.172.in-addr.arpa 31.172.in-addr.arpa 168.192.in-addr.arpa d.f.ip6.arpa corp home internal intranet lan local private test
Server returned error NXDOMAIN, mitigating potential DNS violation DVE-2018-0001, retrying transaction with reduced feature level UDP.
Grace period over, resuming full feature set (UDP+EDNS0) for DNS server 192.0.2.53.
eth0: Bus client set DNS server list to: 192.0.2.53
Clock change detected. Flushing caches.
Network configuration changed, trying to establish connection.
Timed out waiting for reply from 192.0.2.123:123 (ntp.example.net).
Initial synchronization to time server 192.0.2.123:123
Synchronized to time server for the first time 
Time has been changed
apt-daily.timer: Adding 3h 12min 41.218734s random time.
Watching system buttons on /dev/input/event1 (AT Translated Set 2 keyboard)
Received SIGRTMIN+21 from PID 412 (plymouthd).
Startup finished in 4.218s (firmware) + 2.104s (loader) + 1.312s (kernel) + 2.841s (initrd) + 12.407s (userspace) = 22.882s.
Queued start job for default target default.target.
Started Session 1 of user root.
Activating special unit exit.target...
Received SIGRTMIN+24 from PID 2143 (kill).
Reloading requested from client PID 2143 ('systemctl') (unit session-1.scope)...
Reloading finished in 214 ms.
Reexecuting.
run-credentials-systemd\\x2dtmpfiles\\x2dsetup.service.mount: Succeeded.
app.service: Consumed 1.204s CPU time, 24.1M memory peak, 0B memory swap peak.
app.service: Service has no hold-off time (RestartSec=0), scheduling restart.
app.service: Service hold-off time over, scheduling restart.
app.service: Service RestartSec=100ms expired, scheduling restart.
app.service: Start request repeated too quickly.
app.service: Control process exited, code=killed, status=15/TERM
app.service: Unit entered failed state.
app.service: Failed at step EXEC spawning /usr/local/bin/app: No such file or directory
app.service: Referenced but unset environment variable evaluates to an empty string: EXTRA_OPTS
app.service: Can't open PID file /run/app.pid (yet?) after start: Operation not permitted
app.service: Found left-over process 2143 (sh) in control group while starting unit. Ignoring.
This usually indicates unclean termination of a previous run, or service implementation deficiencies.
app.service: Unit process 2143 (sh) remains running after unit stopped.
app.service: State 'stop-sigterm' timed out. Killing.
app.service: Killing process 2143 (sh) with signal SIGKILL.
rsyslog.service: Sent signal SIGHUP to main process 812 (rsyslogd) on client request.
user-runtime-dir@0.service: Unit not needed anymore. Stopping.
Dependency failed for 
Job app.service/start failed with result 'dependency'.
Process 2143 (app) of user 1000 dumped core.
Power key pressed.
The system will reboot now!
System is powering down.
Deactivating swap /dev/disk/by-id/dm-uuid-LVM-
Shutting down.
Syncing filesystems and block devices.
Sending SIGTERM to remaining processes...`;

/** Values of CODE_FILE, CODE_FUNC and MESSAGE_ID. Older builds put `../` before a file. */
export const SYSTEMD_CODE = `
../src/core/unit.c
../src/core/job.c
../src/core/manager.c
../src/core/main.c
../src/core/service.c
../src/core/dbus-manager.c
../src/core/load-fragment.c
../src/core/execute.c
../src/core/timer.c
../src/core/automount.c
../src/core/selinux-setup.c
src/shared/hostname-setup.c
../src/login/logind-session.c
../src/login/logind-seat.c
../src/login/logind-button.c
../src/login/logind-dbus.c
src/udev/udevd.c
../src/udev/net/link-config.c
../src/udev/udev-event.c
src/modules-load/modules-load.c
../src/shared/module-util.c
src/tmpfiles/tmpfiles.c
src/sysusers/sysusers.c
src/sysv-generator/sysv-generator.c
src/fsck/fsck.c
src/hostname/hostnamed.c
../src/resolve/resolved-dns-transaction.c
../src/network/networkd.c
../src/network/wait-online/manager.c
../src/timesync/timesyncd-manager.c
../src/basic/fs-util.c
unit_status_log_starting_stopping_reloading
job_log_status_message
job_log_begin_status_message
job_log_done_status_message
job_print_status_message
unit_log_skip
unit_notify
unit_kill_context
log_leftover_process
service_sigchld_event
service_dispatch_timer
manager_dispatch_signal_fd
manager_dispatch_time_change_fd
manager_check_finished
manager_start_special
log_taint_string
log_execution_mode
do_queue_default_job
invoke_main_loop
method_reload
log_caller
timer_enter_waiting
add_random
module_load_and_warn
parse_line
link_config_apply
ethtool_set_glinksettings
on_spawn_io
dns_transaction_process_reply
manager_network_event_handler
link_enter_configured
dhcp_lease_acquired
manager_log_shutdown
d93fb3c9c24d451a97cea615ce59c00b
a596d6fe7bfa4994828e72309e95d61e
e9bf28e6e834481bb6f48f548ad13606
0027229ca0644181a76c4e92458afa2e
fc2e22bc6ee647b6b90729ab34a250b1
c7a787079b354eaaa9e77b371893cd27
45f82f4aef7a4bbf942ce861d1f20990
50876a9db00f4c40bde1a2ad381c3a1b
98268866d1d54a499c4e98921d93bc40
6bbd95ee977941e497c48be27c254128
8811e6df2a8e40f58a94cea26f8ebf14
0e4284a0caca4bfc81c0bb6786972673
641257651c1b4ec9a8624d7a40a9e1e7
1dee0369c7fc4736b7099b38ecb46ee7
b72ea4a2881545a0b50e200e55b9b071
24d8d4452573402496068381a6312df2`;
