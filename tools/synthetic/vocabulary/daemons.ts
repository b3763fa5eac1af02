/** Storage, the bus, logins, packages, cloud agents and the other daemons of a server. */
export const DAEMONS = `
  2 logical volume(s) in volume group "rhel" monitored
  pvscan[712] PV /dev/sda2 online, VG ubuntu-vg is complete.
  2 logical volume(s) in volume group "centos" now active
--------start up--------
read /etc/multipath.conf
path checkers start up
sda: add missing path
sda: failed to get udev uid: Invalid argument
sda: failed to get sgio uid: No such file or directory
fsck.fat 4.2 (2021-01-31)
udisks daemon version 2.9.4 starting
Acquired the name org.freedesktop.UDisks2 on the system message bus
Opened configuration file /etc/smartmontools/smartd.conf
Device: /dev/sda [SAT], SMART Usage Attribute: 194 Temperature_Celsius changed from 64 to 65
/boot/efi: 98.3 MiB (103075840 bytes) trimmed on /dev/sda15
[system] AppArmor D-Bus mediation is enabled
[system] Activating service name='org.fedoraproject.Setroubleshootd' requested by ':1.12' (using servicehelper)
[system] Activating via systemd: service name='org.freedesktop.nm_dispatcher' unit='dbus-org.freedesktop.nm-dispatcher.service' requested by ':1.8' (uid=0 pid=812 comm="/usr/sbin/NetworkManager --no-daemon " label="system_u:system_r:NetworkManager_t:s0")
[system] Activating via systemd: service name='org.freedesktop.PolicyKit1' unit='polkit.service'
[system] Activating via systemd: service name='org.freedesktop.timedate1' unit='dbus-org.freedesktop.timedate1.service'
[system] Activating via systemd: service name='org.freedesktop.PackageKit' unit='packagekit.service'
[system] Activation via systemd failed for unit 'dbus-org.freedesktop.resolve1.service': Unit dbus-org.freedesktop.resolve1.service not found.
[system] Reloaded configuration
Unknown username "whoopsie" in message bus configuration file
Started polkitd version 0.115
started daemon version 0.105 using authority implementation 
Loading rules from directory /etc/polkit-1/rules.d
Registered Authentication Agent for unix-process:2143:184213 (system bus name :1.42 [/usr/bin/pkttyagent --notify-fd 5 --fallback], object path /org/freedesktop/PolicyKit1/AuthenticationAgent, locale en_US.UTF-8)
Unregistered Authentication Agent for unix-session:c1 (system bus name :1.42, object path /org/freedesktop/PolicyKit1/AuthenticationAgent, locale en_US.UTF-8) (disconnected from bus)
<info>  ModemManager (version 1.20.0) starting in system bus...
<info>  [base-manager] couldn't check support for device '/sys/devices/pci0000:00/0000:00:03.0': not supported by any plugin
[origin software="rsyslogd" swVersion="8.2112.0" x-pid="812" x-info="https://www.example.com"] rsyslogd was HUPed
rsyslogd's groupid changed to 110
action 'action-8-builtin:omfile' suspended (module 'builtin:omfile'), retry 0. There should be messages before this one giving the reason for suspension. [v8.2112.0 try https://www.example.com/e/2007 ]
(CRON) INFO (pidfile fd = 3)
(CRON) INFO (Running @reboot jobs)
(CRON) STARTUP (1.5.7)
(CRON) INFO (Syslog will be used instead of sendmail.)
(CRON) INFO (RANDOM_DELAY will be scaled with factor 42% if used.)
(CRON) INFO (running with inotify support)
(CRON) info (No MTA installed, discarding output)
(root) CMD (   test -x /etc/cron.daily/popularity-contest && /etc/cron.daily/popularity-contest --crond)
(root) CMD (test -x /usr/sbin/anacron || ( cd / && run-parts --report /etc/cron.daily ))
(root) CMD (test -e /run/systemd/system || SERVICE_MODE=1 /sbin/e2scrub_all -A -r)
(root) CMD ([ -x /etc/init.d/anacron ] && if [ ! -d /run/systemd/system ]; then /usr/sbin/invoke-rc.d anacron start >/dev/null; fi)
(root) CMD (  [ -x /usr/lib/php/sessionclean ] && if [ ! -d /run/systemd/system ]; then /usr/lib/php/sessionclean; fi)
(root) CMD (/usr/lib64/sa/sa1 1 1)
(root) CMD (   cd / && run-parts --report /etc/cron.hourly)
(*system*) RELOAD (/etc/crontab)
(/etc/cron.hourly) starting 0anacron
(/etc/cron.hourly) finished 0anacron
Anacron 2.3 started on 2024-03-12
Will run job \`cron.daily' in 5 min.
Jobs will be executed sequentially
Job \`cron.weekly' terminated
Normal exit (0 jobs run)
pam_unix(cron:session): session opened for user root by (uid=0)
pam_unix(login:session): session opened for user root by LOGIN(uid=0)
pam_unix(su-l:session): session closed for user root
pam_unix(runuser:session): session opened for user 
pam_unix(sudo:auth): conversation failed
pam_unix(sudo:auth): auth could not identify password for [
pam_systemd(sshd:session): Failed to release session: Interrupted system call
pam_env(sshd:session): deprecated reading of user environment enabled
PAM unable to dlopen(pam_lastlog.so): /usr/lib/security/pam_lastlog.so: cannot open shared object file: No such file or directory
PAM adding faulty module: 
ROOT LOGIN ON tty1
pam_unix(sshd:auth): check pass; user unknown
pam_succeed_if(sshd:auth): requirement "uid >= 1000" not met by user "root"
Failed password for invalid user admin from 198.51.100.7 port 51234 ssh2
Received disconnect from 198.51.100.7 port 51234:11: Bye Bye [preauth]
Disconnected from authenticating user root 198.51.100.7 port 51234 [preauth]
error: maximum authentication attempts exceeded for root from 
Disconnecting: Too many authentication failures [preauth]
Did not receive identification string from 
banner exchange: Connection from 198.51.100.7 port 51234: invalid format
Unable to negotiate with 198.51.100.7 port 51234: no matching key exchange method found. Their offer: diffie-hellman-group14-sha1,diffie-hellman-group-exchange-sha1,diffie-hellman-group1-sha1 [preauth]
error: kex_exchange_identification: read: Connection reset by peer
Received signal 15; terminating.
group added to /etc/gshadow: name=
add 'admin' to shadow group 'sudo'
pam_unix(passwd:chauthtok): password changed for root
Initializing available sources
[rdrand]: Enabling RDSEED rng support
[hwrng ]: Initialization Failed
Cannot change IRQ 24 affinity: Input/output error
thermald: Unsupported cpu model or platform
[jitter]: Enabling JITTER rng support
kdump: kexec: loaded kdump kernel
kdump: Starting kdump: [OK]
dracut module 'busybox' will not be installed, because command 'busybox' could not be found!
*** Including module: kernel-modules ***
*** Installing kernel module dependencies done ***
*** Resolving executable dependencies ***
*** Hardlinking files done ***
*** Stripping files ***
*** Store current command line parameters ***
Skipping udev rule: 91-permissions.rules
Executing: /usr/bin/dracut --quiet --hostonly --hostonly-cmdline --hostonly-i18n --hostonly-mode strict -o "plymouth dash resume ifcfg earlykdump" --mount 
*** Generating early-microcode cpio image ***
*** Creating initramfs image file '/boot/initramfs-
drwxr-xr-x   2 root     root            0 Mar 12 09:14 usr/lib/systemd/system/
lrwxrwxrwx   1 root     root           14 Mar 12 09:14 usr/lib64/
-rw-r--r--   1 root     root         1024 Mar 12 09:14 usr/lib/udev/rules.d/
AppArmor status: apparmor is enabled and all features are available
overlord.go:271: Acquiring state lock file
daemon.go:247: started snapd/2.61.2 (series 16; classic) ubuntu/22.04 (amd64) linux/5.15.0-91-generic.
daemon.go:340: adjusting startup timeout by 45s (pessimistic estimate of 30s plus 5s per snap)
backends.go:58: AppArmor status: 
storehelpers.go:923: cannot refresh: snap has no updates available: "core20", "lxd", "snapd"
autorefresh.go:540: auto-refresh: all snaps are up-to-date
stateengine.go:149: state ensure error: Get "https://api.example.com/api/v1/snaps/sections": dial tcp: lookup api.example.com: Temporary failure in name resolution
main.go:124: Loading profiles [/var/lib/snapd/apparmor/profiles/snap-confine.snapd.20671 /var/lib/snapd/apparmor/profiles/snap-update-ns.lxd 
Restarting AppArmor
Reloading AppArmor profiles
Skipping profile in /etc/apparmor.d/disable: usr.sbin.rsyslogd
 * Starting automatic crash report generation: apport
   ...done.
No valid path found for iwconfig
WARNING:Unknown index 5 seen, reloading interface list
system was previously seeded at [
Failed determining last makecache time.
Metadata cache refreshed recently.
Extra Packages for Enterprise Linux 9 - x86_64   12 kB/s | 4.1 kB     00:00    
This system is not registered with an entitlement server. You can use subscription-manager to register.
Selecting previously unselected package 
(Reading database ... 64218 files and directories currently installed.)
Reading state information...
The following packages will be upgraded:
0 upgraded, 0 newly installed, 0 to remove and 0 not upgraded.
update-initramfs: Generating /boot/initrd.img-
Created symlink /etc/systemd/system/multi-user.target.wants/app.service → /usr/lib/systemd/system/app.service.
uid 1000 is trying to obtain org.freedesktop.packagekit.system-sources-refresh auth (only_trusted:0)
daemon quit
Cloud-init v. 23.4.4-0ubuntu0~22.04.1 running 'modules:config' at Tue, 12 Mar 2024 09:14:41 +0000. Up 14.21 seconds.
Cloud-init v. 23.4 finished at Tue, 12 Mar 2024 09:14:43 +0000. Datasource DataSourceEc2Local.  Up 16.40 seconds
ci-info: +--------+------+-----------------------------+---------------+--------+-------------------+
ci-info: | Device |  Up  |           Address           |      Mask     | Scope  |     Hw-Address    |
ci-info: |   lo   | True |          127.0.0.1          |   255.0.0.0   |  host  |         .         |
ci-info: |   lo   | True |           ::1/128           |       .       |  host  |         .         |
ci-info: +++++++++++++++++++++++++++++Route IPv4 info++++++++++++++++++++++++++++++
ci-info: | Route | Destination |  Gateway  |     Genmask     | Interface | Flags |
ci-info: |   0   |   0.0.0.0   | 192.0.2.1 |     0.0.0.0     |    eth0   |   UG  |
Generating public/private ed25519 key pair.
Your identification has been saved in /etc/ssh/ssh_host_ecdsa_key
Your public key has been saved in /etc/ssh/ssh_host_rsa_key.pub
The key fingerprint is:
The key's randomart image is:
+----[SHA256]-----+
#############################################################
-----BEGIN SSH HOST KEY FINGERPRINTS-----
2024-03-12 09:14:44 INFO [amazon-ssm-agent] [LongRunningWorkerContainer] Monitor long running worker health every 60 seconds
2024-03-12T09:14:44.218734Z INFO ExtHandler ExtHandler [HEARTBEAT] Agent WALinuxAgent-2.9.1.1 is running as the goal state agent
GCE Agent Started (version 
info: guest-ping called
ansible-ansible.legacy.command Invoked with _raw_params= _uses_shell=False stdin_add_newline=True strip_empty_ends=True argv=None chdir=None executable=None creates=None removes=None stdin=None
COMMAND=/bin/sh -c 'echo BECOME-SUCCESS- ; /usr/bin/python3 /home/ansible/.ansible/tmp/ansible-tmp-
00:00:00.000213 main     VBoxService 6.1.38 r153438 (verbosity: 0) linux.amd64 
AH00558: apache2: Could not reliably determine the server's fully qualified domain name, using 127.0.1.1. Set the 'ServerName' directive globally to suppress this message
daemon started -- version 3.5.9, configuration /etc/postfix
time="2024-03-12T09:14:45.218734512Z" level=info msg="loading plugin \\"io.containerd.snapshotter.v1.overlayfs\\"..." type=io.containerd.snapshotter.v1
Traceback (most recent call last):
  File "/usr/lib/python3/dist-packages/`;
