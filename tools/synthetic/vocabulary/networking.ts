/** NetworkManager, DHCP clients, the firewall, mDNS and time. */
export const NETWORKING = `
<info>  [1710234871.2041] NetworkManager (version 1.36.6) is starting... (for the first time)
<info>  [1710234871.2042] Read config: /etc/NetworkManager/NetworkManager.conf (lib: 10-dns-resolved.conf, no-mac-addr-change.conf) (etc: default-wifi-powersave-on.conf)
<info>  [1710234871.2103] bus-manager: acquired D-Bus service "org.freedesktop.NetworkManager"
<info>  [1710234871.2214] manager[0x55d4c8a3e040]: monitoring kernel firmware directory '/lib/firmware'.
<info>  [1710234871.2215] monitoring ifupdown state file '/run/network/ifstate'.
<info>  [1710234871.3126] hostname: hostname: using hostnamed
<info>  [1710234871.3127] hostname: static hostname changed from (none) to "localhost.localdomain"
<info>  [1710234871.3138] dns-mgr: init: dns=default,systemd-resolved rc-manager=symlink (auto)
<info>  [1710234871.3159] manager[0x55d4c8a3e040]: rfkill: Wi-Fi hardware radio set enabled
<info>  [1710234871.3160] manager[0x55d4c8a3e040]: rfkill: WWAN hardware radio set enabled
<info>  [1710234871.3241] Loaded device plugin: NMTeamFactory (/usr/lib64/NetworkManager/1.46.0/libnm-device-plugin-team.so)
<info>  [1710234871.3262] Loaded device plugin: NMWifiFactory (/usr/lib/x86_64-linux-gnu/NetworkManager/1.36.6/libnm-device-plugin-wifi.so)
<info>  [1710234871.3273] manager: rfkill: Wi-Fi enabled by radio killswitch; enabled by state file
<info>  [1710234871.3274] manager: Networking is enabled by state file
<info>  [1710234871.3285] settings: Loaded settings plugin: keyfile (internal)
<info>  [1710234871.3296] settings: Loaded settings plugin: ifcfg-rh ("/usr/lib64/NetworkManager/libnm-settings-plugin-ifcfg-rh.so")
<info>  [1710234871.3301] ifupdown: management mode: unmanaged
<info>  [1710234871.3302] ifupdown: interface-parser: parsing file /etc/network/interfaces
<info>  [1710234871.3303] keyfile: new connection /etc/NetworkManager/system-connections/
<info>  [1710234871.3304] settings: (eth0): created default wired connection 'Wired connection 1'
<info>  [1710234871.3317] dhcp-init: Using DHCP client 'internal'
<info>  [1710234871.3318] device (lo): carrier: link connected
<info>  [1710234871.3329] manager: (lo): new Generic device (/org/freedesktop/NetworkManager/Devices/1)
<info>  [1710234871.3340] device (eth0): state change: unmanaged -> unavailable (reason 'managed', sys-iface-state: 'external')
<info>  [1710234871.3451] device (lo): state change: unavailable -> disconnected (reason 'connection-assumed', managed-type: 'external')
<info>  [1710234871.3462] modem-manager: ModemManager available
<info>  [1710234871.3473] policy: auto-activating connection 'Wired connection 1' (
<info>  [1710234871.3484] device (eth0): Activation: starting connection 'System eth0' (
<info>  [1710234871.3495] manager: NetworkManager state is now CONNECTING
<info>  [1710234871.3506] dhcp4 (eth0): activation: beginning transaction (timeout in 45 seconds)
<info>  [1710234871.3617] dhcp4 (eth0): option dhcp_lease_time      => '86400'
<info>  [1710234871.3618] dhcp4 (eth0): option requested_domain_name_servers => '1'
<info>  [1710234871.3629] dhcp4 (eth0): state changed unknown -> bound
<info>  [1710234871.3630] dhcp4 (eth0):   plen 24 (255.255.255.0)
<info>  [1710234871.3631] dhcp4 (eth0):   nameserver '192.0.2.53'
<info>  [1710234871.3632] dhcp4 (eth0): option requested_ms_classless_static_routes => '1'
<info>  [1710234871.3633] dhcp4 (eth0): option requested_rfc3442_classless_static_routes => '1'
<info>  [1710234871.3634] dhcp4 (eth0): option requested_broadcast_address => '1'
<info>  [1710234871.3635] dhcp4 (eth0): option requested_interface_mtu => '1'
<info>  [1710234871.3636] dhcp4 (eth0): option subnet_mask          => '255.255.255.0'
<info>  [1710234871.3730] manager: NetworkManager state is now CONNECTED_SITE
<info>  [1710234871.3741] policy: set 'eth0' (eth0) as default for IPv4 routing and DNS
<info>  [1710234871.3752] policy: set-hostname: set hostname to 'localhost.localdomain' (no hostname found)
<info>  [1710234871.3863] manager: startup complete
<info>  [1710234871.4174] agent-manager: agent[:1.42/org.gnome.Shell.NetworkAgent/1000]: agent registered
<info>  [1710234871.4285] device (wlp2s0): supplicant interface state: disconnected -> scanning
<info>  [1710234871.4396] audit: op="connection-activate" uuid="" name="eth0" pid=2143 uid=0 result="success"
<warn>  [1710234871.4407] dhcp4 (eth0): canceled DHCP transaction
<info>  [1710234871.4518] caught SIGTERM, shutting down normally.
req:1 'dhcp4-change' [eth0]: new request (4 scripts)
req:2 'connectivity-change': start running ordered scripts...
Internet Systems Consortium DHCP Client 4.4.1
Copyright 2004-2018 Internet Systems Consortium.
All rights reserved.
For info, please visit https://example.org/software/dhcp/
Listening on LPF/eth0/00:00:5e:00:53:01
Sending on   Socket/fallback
DHCPDISCOVER on eth0 to 255.255.255.255 port 67 interval 3 (xid=0x5a3c1e72)
DHCPOFFER of 192.0.2.15 from 192.0.2.1
DHCPREQUEST for 192.0.2.15 on eth0 to 192.0.2.1 port 67 (xid=0x5a3c1e72)
DHCPACK of 192.0.2.15 from 192.0.2.1
bound to 192.0.2.15 -- renewal in 1642 seconds.
XMT: Solicit on eth0, interval 112480ms.
Successfully initialized wpa_supplicant
wlp2s0: CTRL-EVENT-SIGNAL-CHANGE above=1 signal=-52 noise=9999 txrate=866700
WARNING: AllowZoneDrifting is enabled. This is considered an insecure configuration option. It will be removed in a future release. Please consider disabling it now.
WARNING: COMMAND_FAILED: '/usr/sbin/iptables -w10 -t filter -X DOCKER' failed: iptables: No chain/target/match by that name.
iptables: Bad rule (does a matching rule exist in that chain?).
Found user 'avahi' (UID 70) and group 'avahi' (GID 70).
Successfully dropped root privileges.
avahi-daemon 0.8 starting up.
Successfully called chroot().
Successfully dropped remaining capabilities.
No service file found in /etc/avahi/services.
Joining mDNS multicast group on interface eth0.IPv6 with address fe80::
New relevant interface eth0.IPv4 for mDNS.
Network interface enumeration completed.
Registering new address record for 192.0.2.15 on eth0.IPv4.
Server startup complete. Host name is host.local. Local service cookie is 
Withdrawing address record for 
Leaving mDNS multicast group on interface 
Interface eth0.IPv6 no longer relevant for mDNS.
compile time options: IPv6 GNU-getopt DBus no-UBus i18n IDN2 DHCP DHCPv6 no-Lua TFTP conntrack ipset auth cryptohash DNSSEC loop-detect inotify dumpfile
using nameserver 127.0.0.53#53
Using right/UTC timezone to obtain leap second data
Loaded seccomp filter (level 2)
System clock TAI offset set to 37 seconds
System clock wrong by 1.204318 seconds, adjustment started
System clock was stepped by 
Can't synchronise: no selectable sources
Source 192.0.2.123 replaced with 
Soliciting pool server 192.0.2.123
Listen normally on 2 lo 127.0.0.1:123
kernel reports TIME_ERROR: 0x41: Clock Unsynchronized`;
