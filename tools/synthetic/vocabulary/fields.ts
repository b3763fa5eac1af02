/** Names that come together in a batch, a set to a line. */
export const FIELD_NAMES = `
COREDUMP_CGROUP COREDUMP_CMDLINE COREDUMP_COMM COREDUMP_EXE COREDUMP_PID COREDUMP_SIGNAL COREDUMP_TIMESTAMP COREDUMP_UID COREDUMP_UNIT
CONFIG_FILE CONFIG_LINE DEVICE ERRNO EXECUTABLE INITRD_USEC MEMORY_PEAK MEMORY_SWAP_PEAK N_DROPPED SHUTDOWN SYSLOG_RAW TAINT _LINE_BREAK
_AUDIT_FIELD_CAPNAME _AUDIT_FIELD_CLASS _AUDIT_FIELD_DENIED_MASK _AUDIT_FIELD_INFO _AUDIT_FIELD_OUID _AUDIT_FIELD_PERMISSIVE _AUDIT_FIELD_REQUESTED_MASK _AUDIT_FIELD_SCONTEXT _AUDIT_FIELD_TCLASS _AUDIT_FIELD_TCONTEXT
GLIB_DOMAIN GLIB_OLD_LOG_API MESSAGE NM_CONNECTION PRIORITY SYSLOG_FACILITY
CODE_FILE CODE_FUNCTION CODE_LINE MESSAGE MESSAGE_ID PRIORITY RESULT SYSLOG_FACILITY SYSLOG_IDENTIFIER SYSLOG_PID UNIT _BOOT_ID _CAP_EFFECTIVE _CMDLINE _COMM _EXE _GID _HOSTNAME _MACHINE_ID _PID _SELINUX_CONTEXT _SOURCE_REALTIME_TIMESTAMP _SYSTEMD_CGROUP _SYSTEMD_SLICE _SYSTEMD_UNIT _TRANSPORT _UID
MESSAGE PRIORITY SYSLOG_FACILITY SYSLOG_IDENTIFIER _BOOT_ID _HOSTNAME _KERNEL_DEVICE _KERNEL_SUBSYSTEM _MACHINE_ID _RUNTIME_SCOPE _SOURCE_BOOTTIME_TIMESTAMP _SOURCE_MONOTONIC_TIMESTAMP _TRANSPORT _UDEV_DEVLINK _UDEV_DEVNODE _UDEV_SYSNAME`;

/** Command lines, which also hold the values of _EXE and _COMM, then identifiers, contexts, cgroups and devices. */
export const FIELD_VALUES = `
/usr/libexec/gnome-session-binary --systemd-service --session=ubuntu
gdm-session-worker [pam/gdm-password]
/usr/libexec/gdm-x-session
/usr/bin/gnome-keyring-daemon --daemonize --login
/usr/bin/dbus-daemon --session --address=systemd: --nofork --nopidfile --systemd-activation --syslog-only
/usr/bin/pulseaudio --daemonize=no --log-target=journal
/usr/libexec/rtkit-daemon
/usr/lib/accountsservice/accounts-daemon
/usr/libexec/udisks2/udisksd
/usr/libexec/packagekitd
/usr/libexec/fwupd/fwupd
/usr/libexec/bluetooth/bluetoothd
/usr/sbin/ModemManager
/usr/libexec/nm-dispatcher
/sbin/wpa_supplicant -u -s -O /run/wpa_supplicant
"avahi-daemon: running [host.local]"
/sbin/dhclient -4 -v -i -pf /run/dhclient.eth0.pid -lf /var/lib/dhcp/dhclient.eth0.leases -I -df /var/lib/dhcp/dhclient6.eth0.leases eth0
/usr/libexec/platform-python -s /usr/sbin/firewalld --nofork --nopid
/usr/bin/python3 -Es /usr/sbin/tuned -l -P
/usr/bin/python3 /usr/bin/networkd-dispatcher --run-startup-triggers
/usr/bin/python3 /usr/bin/cloud-init modules --mode=final
/usr/bin/dbus-broker-launch --scope system --audit
@dbus-daemon --system --address=systemd:
/usr/lib/policykit-1/polkitd --no-debug
/usr/lib/snapd/snapd
/sbin/multipathd -d -s
/usr/sbin/lvm vgchange --monitor y
/usr/sbin/irqbalance --foreground
/usr/sbin/smartd -n -q never
/usr/sbin/rngd -f --fill-watermark=0
/usr/sbin/anacron -d -q -s
/usr/sbin/cron -f -P
/sbin/auditd
/bin/sh /sbin/augenrules --load
/bin/bash /usr/bin/kdumpctl start
/bin/sh /bin/dracut-cmdline
/usr/bin/vmtoolsd
/usr/sbin/sshd -D -oCiphers=aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr,aes256-cbc,aes128-gcm@openssh.com,aes128-ctr,aes128-cbc -oMACs=hmac-sha2-256-etm@openssh.com,hmac-sha1-etm@openssh.com,umac-128-etm@openssh.com,hmac-sha2-512-etm@openssh.com
/usr/lib/openssh/sshd-session
"sshd: unknown [priv]"
/usr/lib/systemd/systemd-modules-load
systemd-tmpfiles --create --remove --boot --exclude-prefix=/dev
/lib/systemd/systemd --system --deserialize 22
/usr/lib/systemd/systemd --switched-root --system --deserialize=40 rhgb
/sbin/init splash
(udev-worker)
systemd-fsck
dracut-initqueue
org.gnome.Shell.desktop
system_u:system_r:kernel_t:s0
system_u:system_r:crond_t:s0-s0:c0.c1023
system_u:system_r:system_dbusd_t:s0-s0:c0.c1023
system_u:system_r:firewalld_t:s0
system_u:system_r:auditd_t:s0
system_u:system_r:kdumpctl_t:s0
system_u:system_r:xdm_t:s0-s0:c0.c1023
system_u:system_r:local_login_t:s0-s0:c0.c1023
unconfined_u:unconfined_r:unconfined_t:s0-s0:c0.c1023
/usr/sbin/chronyd (enforce)
/user.slice/user-1000.slice/user@1000.service/session.slice/org.gnome.Shell@wayland.service
/user.slice/user-1000.slice/user@1000.service/app.slice/
/user.slice/user-0.slice/session-c1.scope
/system.slice/system-getty.slice/getty@tty1.service
3fffffffff
1fffffffff
+acpi:PNP0A03:00
+pnp:00:00
+platform:rtc_cmos
+virtio:virtio0
+hid:0003:0627:0001.0001
/dev/disk/by-path/pci-0000:00:10.0-scsi-0:0:0:0`;
