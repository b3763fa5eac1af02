/** Audit records, both as journald and as the kernel's log give them, with SELinux and AppArmor. */
export const SECURITY = `
audit: type=1400 audit(1710234870.412:2): apparmor="STATUS" operation="profile_load" profile="unconfined" name="lsb_release" pid=512 comm="apparmor_parser"
audit: type=1400 audit(1710234870.416:3): apparmor="STATUS" operation="profile_replace" info="same as current profile, skipping" profile="unconfined" name="/usr/lib/snapd/snap-confine//mount-namespace-capture-helper" pid=513 comm="apparmor_parser"
nvidia_modprobe//kmod
/usr/lib/NetworkManager/nm-dhcp-client.action
/usr/lib/connman/scripts/dhclient-script
AVC apparmor="DENIED" operation="open" class="file" profile="snap.firefox.firefox" name="/proc/sys/kernel/" pid=2143 comm="firefox" requested_mask="r" denied_mask="r" fsuid=1000 ouid=0
AVC apparmor="ALLOWED" operation="capable" class="cap" profile="/usr/sbin/cupsd" pid=812 comm="cupsd" capability=12  capname="net_admin"
AVC avc:  denied  { read write } for  pid=2143 comm="httpd" name="index.html" dev="dm-0" ino=131204 scontext=system_u:system_r:httpd_t:s0 tcontext=unconfined_u:object_r:user_home_t:s0 tclass=file permissive=0
SELinux is preventing /usr/sbin/httpd from getattr access on the file . For complete SELinux messages run: sealert -l 
avc:  received policyload notice (seqno=2)
audit: type=1404 audit(1710234869.204:2): enforcing=1 old_enforcing=0 auid=4294967295 ses=4294967295 enabled=1 old-enabled=1 lsm=selinux res=1
audit: type=1130 audit(1710234869.312:4): pid=1 uid=0 auid=4294967295 ses=4294967295 subj=kernel msg='unit=systemd-journald comm="systemd" exe="/usr/lib/systemd/systemd" hostname=? addr=? terminal=? res=success'
CONFIG_CHANGE op=set audit_backlog_limit=8192 old=64 auid=4294967295 ses=4294967295 subj=system_u:system_r:unconfined_service_t:s0 res=1
SYSTEM_BOOT pid=812 uid=0 auid=4294967295 ses=4294967295 subj=system_u:system_r:init_t:s0 msg=' comm="systemd-update-utmp" exe="/usr/lib/systemd/systemd-update-utmp"
SYSTEM_RUNLEVEL msg='old-level=N new-level=3 
USER_ROLE_CHANGE pid=2143 uid=0 auid=1000 ses=1 subj=system_u:system_r:sshd_t:s0-s0:c0.c1023 msg='pam: default-context=unconfined_u:unconfined_r:unconfined_t:s0-s0:c0.c1023 selected-context=unconfined_u:unconfined_r:unconfined_t:s0-s0:c0.c1023 exe="/usr/sbin/sshd"
op=PAM:session_open grantors=pam_selinux,pam_loginuid,pam_selinux,pam_namespace,pam_keyinit,pam_keyinit,pam_limits,pam_systemd,pam_unix,pam_umask,pam_lastlog acct="root"
SOFTWARE_UPDATE msg='op=install sw="curl-7.76.1-26.el9.x86_64" sw_type=rpm key_enforce=0 gpg_res=1 root_dir="/" comm="dnf"
EXECVE argc=3 a0="/bin/sh" a1="-c" a2=
CWD cwd="/root"
PATH item=1 name="/lib64/ld-linux-x86-64.so.2" inode=131204 dev=fd:00 mode=0100755 ouid=0 ogid=0 rdev=00:00 obj=system_u:object_r:ld_so_t:s0 nametype=NORMAL cap_fp=0 cap_fi=0 cap_fe=0 cap_fver=0 cap_frootid=0
ANOM_PROMISCUOUS dev=veth0 prom=256 old_prom=0 auid=4294967295 uid=0 gid=0 ses=4294967295
SECCOMP sig=0 arch=c000003e syscall=314 compat=0 ip=0x7f3a2c1d5e10 code=0x50000
No plugins found, not dispatching events
Init complete, auditd 3.0.7 listening for events (startup state enable)
/sbin/augenrules: No change
No rules
enabled 1
failure 1
rate_limit 0
backlog_limit 8192
backlog_wait_time 60000
backlog_wait_time_actual 0
Audit daemon rotating log files`;
