/** A graphical session, mostly GNOME's. */
export const DESKTOP = `
pam_unix(gdm-launch-environment:session): session opened for user gdm(uid=42) by (uid=0)
pam_unix(gdm-password:session): session opened for user 
gkr-pam: unable to locate daemon control file
gkr-pam: stashed password to try later in open session
gkr-pam: gnome-keyring-daemon started properly and unlocked keyring
The Secret Service was already initialized
Successfully limited resources.
Canary thread running.
Supervising 4 threads of 2 processes of 1 users.
Successfully made thread 2143 of process 2143 (/usr/bin/pipewire) owned by '1000' high priority at nice level -11.
Successfully made thread 2150 of process 2143 owned by '1000' RT at priority 20.
[session uid=1000 pid=2143] Activating via systemd: service name='org.gtk.vfs.Daemon' unit='gvfs-daemon.service' requested by ':1.2' (uid=1000 pid=2150 comm="/usr/bin/gnome-shell " label="unconfined")
[session uid=1000 pid=2143] Activating service name='org.freedesktop.portal.IBus' requested by 
[session uid=1000 pid=2143] Successfully activated service 'org.a11y.atspi.Registry'
org.freedesktop.impl.portal.PermissionStore
org.freedesktop.Tracker3.Miner.Files
org.gtk.vfs.UDisks2VolumeMonitor
org.gnome.evolution.dataserver.Sources5
org.gnome.Shell.CalendarServer
org.gnome.OnlineAccounts
org.freedesktop.RealtimeKit1
org.freedesktop.ColorManager
org.freedesktop.Notifications
ca.desrt.dconf
net.reactivated.Fprint
SpiRegistry daemon is running with well-known name - org.a11y.atspi.Registry
dbus-update-activation-environment: setting DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus
goa-daemon version 3.44.0 starting
Running GNOME Shell (using mutter 46.0) as a Wayland display server
Added device '/dev/dri/card0' (i915) using atomic mode setting.
Using public X11 display :0, (using :1 for managed services)
Unset XDG_SESSION_ID, getCurrentSessionProxy() called outside a user session. Asking logind directly.
Will monitor session 2
GNOME Shell started at Tue Mar 12 2024 09:15:02 GMT+0000 (UTC)
Registering session with GDM
Window manager warning: Overwriting existing binding of keysym 31 with keysym 31 (keycode a).
Can't update stage views actor <unnamed>[<MetaWindowActorX11>:0x55d4c8a3e040] is on because it needs an allocation.
JS ERROR: TypeError: 
@resource:///org/gnome/shell/ui/
g_object_unref: assertion 'G_IS_OBJECT (object)' failed
GDBus.Error:org.freedesktop.DBus.Error.ServiceUnknown: The name org.freedesktop.portal.Desktop was not provided by any .service files
(gnome-software:2143): Gtk-WARNING **: 09:15:04.218: Failed to load module "canberra-gtk-module"
Error reading events from display: Broken pipe
The XKEYBOARD keymap compiler (xkbcomp) reports:
> Warning:          Could not resolve keysym XF86
Errors from xkbcomp are not fatal to the X server
(II) LoadModule: "glx"
(II) Loading /usr/lib/xorg/modules/drivers/modesetting_drv.so
(II) Module libinput: vendor="X.Org Foundation"
	compiled for 1.21.1.4, module version = 1.0.0
	ABI class: X.Org Video Driver, version 25.2
(II) modeset(0): Modeline "1920x1080"x60.0  148.50  1920 2008 2052 2200  1080 1084 1089 1125 +hsync +vsync (67.5 kHz eP)
(II) Initializing extension 
(II) config/udev: Adding input device Power Button (/dev/input/event0)
(**) Power Button: Applying InputClass "libinput keyboard catchall"
(II) Using input driver 'libinput' for 'Power Button'
(II) systemd-logind: got fd for /dev/input/event0 13:64 fd 24 paused 0
(**) Power Button: always reports core events
(II) event0  - Power Button: is tagged by udev as: Keyboard
(II) XINPUT: Adding extended input device "Power Button" (type: KEYBOARD, id 6)
(II) No input driver specified, ignoring this device.
(II) This device may have been added with another device file.
Endpoint registered: sender=:1.42 path=/MediaEndpoint/A2DPSource/sbc`;
