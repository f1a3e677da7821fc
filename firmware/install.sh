#!/bin/bash
# Installs, upgrades or removes shotrock as a service on 64-bit Raspberry Pi OS. See docs/pi.md.
set -euo pipefail
umask 022
export PATH=$PATH:/usr/sbin:/sbin

readonly PREFIX=/opt/shotrock
readonly DATA=/var/lib/shotrock
readonly SETTINGS=/etc/default/shotrock
readonly UNITS=/etc/systemd/system
readonly COMMAND=/usr/local/bin/shotrock
readonly HOTSPOT_FILE=/etc/NetworkManager/system-connections/shotrock-hotspot.nmconnection
readonly PYTHON=/usr/bin/python3 # picamera2's bindings are built for this one
readonly POWER_UNITS=(shotrock-power@poweroff.path shotrock-power@reboot.path)
readonly NEEDED_MB=1500

usage() {
    cat <<'END'
Usage: sudo bash firmware/install.sh [OPTION]...

Installs shotrock as a service. Run it again to upgrade or to change a setting:
games, board profiles and the settings that you do not name are kept.

  --source PATH      a shotrock folder, wheel or source archive (default: the folder this script is in)
  --hotspot          make a Wi-Fi network of its own whenever no known one is in reach
  --no-hotspot       stop doing so
  --button GPIO|off  a push button between this pin and ground
  --lamp GPIO|off    an LED and its resistor between this pin and ground
  --camera WHICH     auto (default), pi, usb:N or none
  --port N           default 80
  --dry-run          say what would be done, and change nothing
  --uninstall        remove shotrock, but keep games and board profiles
  --purge            with --uninstall: delete those too
END
}

step() { printf '\n==> %s\n' "$*"; }
warn() { printf 'Note: %s\n' "$*" >&2; }
fail() { printf 'Error: %s\n' "$1" >&2 && exit "${2:-1}"; }
wrong() { fail "$1 (--help lists the options)" 2; }

# Every change to the system goes through one of these two, so a dry run changes nothing.
run() { if $dry_run; then printf '    would run: %s\n' "$*"; else "$@"; fi; }

# write PATH MODE GROUP < TEXT. A power cut leaves the old file or the new one.
write() {
    if $dry_run; then cat >/dev/null && printf '    would write: %s\n' "$1" && return; fi
    mkdir -p "$(dirname "$1")"
    (umask 077 && cat >"$1.new")
    chmod "$2" "$1.new"
    chgrp "$3" "$1.new"
    sync "$1.new"
    mv -f "$1.new" "$1"
}

on_a_pi() { grep -qs "Raspberry Pi" /proc/device-tree/model; }
systemd_runs() { [[ -d /run/systemd/system ]]; }
installed() { [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }
# Without letters that look alike: people type these from a card.
random_word() { head -c 2048 /dev/urandom | LC_ALL=C tr -dc a-hjkmnp-z2-9 | cut -c "1-$1"; }

read_settings() {
    local line
    [[ -r $SETTINGS ]] || return 0
    while IFS= read -r line || [[ -n $line ]]; do
        if [[ ${line%$'\r'} =~ ^[[:space:]]*SHOTROCK_([A-Z_]+)[[:space:]]*=[[:space:]]*[\"\']?([^\"\']*[^\"\'[:space:]])? ]]; then
            setting[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
        fi
    done <"$SETTINGS"
}

read_options() {
    local value
    while (($#)); do
        [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
        case $1 in
        --source | --button | --lamp | --camera | --port)
            (($# > 1)) || wrong "$1 needs a value"
            value=${2,,}
            case $1 in
            --source) source_path=$2 ;;
            --button) setting[BUTTON_GPIO]=${value#gpio} ;;
            --lamp) setting[LAMP_GPIO]=${value#gpio} ;;
            --camera) setting[CAMERA]=$value ;;
            --port) setting[PORT]=$value ;;
            esac
            shift
            ;;
        --hotspot) setting[HOTSPOT]=on ;;
        --no-hotspot) setting[HOTSPOT]=off ;;
        --dry-run) dry_run=true ;;
        --uninstall) uninstall=true ;;
        --purge) purge=true ;;
        -h | --help) usage && exit ;;
        *) wrong "there is no option $1" ;;
        esac
        shift
    done
    if $purge && ! $uninstall; then wrong "--purge goes with --uninstall"; fi
}

check_settings() {
    local pin
    for pin in "${setting[BUTTON_GPIO]}" "${setting[LAMP_GPIO]}"; do
        [[ $pin =~ ^(off|[2-9]|1[0-9]|2[0-7])$ ]] || wrong "a GPIO number is 2 to 27, or off, not '$pin'"
    done
    if [[ ${setting[LAMP_GPIO]} != off && ${setting[LAMP_GPIO]} == "${setting[BUTTON_GPIO]}" ]]; then
        wrong "the button and the lamp need a pin each"
    fi
    if [[ ! ${setting[PORT]} =~ ^[1-9][0-9]{0,4}$ ]] || ((setting[PORT] > 65535)); then
        wrong "a port is 1 to 65535, not '${setting[PORT]}'"
    fi
    [[ ${setting[CAMERA]} =~ ^(auto|pi|none|usb:[0-9]+)$ ]] ||
        wrong "the camera is auto, pi, usb:N or none, not '${setting[CAMERA]}'"
    if [[ ${setting[HOTSPOT]} == on ]]; then
        : "${setting[HOTSPOT_NAME]:=shotrock-$(random_word 4)}" "${setting[HOTSPOT_PASSWORD]:=$(random_word 12)}"
        [[ ${setting[HOTSPOT_NAME]} =~ ^[A-Za-z0-9\ ._-]{1,32}$ && ${setting[HOTSPOT_PASSWORD]} =~ ^[A-Za-z0-9\ ._-]{8,63}$ ]] ||
            fail "in $SETTINGS, the hotspot's name takes 1 to 32 and its password 8 to 63 letters, digits, spaces, dots or dashes"
    fi
}

check_system() {
    local release free_mb
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    command -v apt-get >/dev/null || fail "this installer is for Raspberry Pi OS; the README covers other computers"
    [[ $release =~ ^(bookworm|trixie)$ ]] || warn "shotrock is tested on Bookworm and Trixie, and this is ${release:-neither}."
    [[ $(dpkg --print-architecture) =~ ^(arm64|amd64)$ ]] ||
        fail "OpenCV needs a 64-bit system: write the card again with Raspberry Pi OS (64-bit)"
    free_mb=$(df --output=avail --block-size=1M /usr | tail -n 1)
    ((free_mb >= NEEDED_MB)) || fail "installing needs $NEEDED_MB MB free, and there are ${free_mb// /}"
    [[ -f $source_path ]] || grep -qs '^name = "shotrock"' "$source_path/pyproject.toml" ||
        fail "$source_path is not a shotrock folder, wheel or archive: name one with --source"
    source_path=$(realpath -- "$source_path")
}

install_packages() {
    local package wanted=(python3-venv python3-numpy avahi-daemon) hardware=(python3-picamera2 python3-gpiozero python3-lgpio) missing=()
    [[ ${setting[HOTSPOT]} == on ]] && wanted+=(network-manager wpasupplicant dnsmasq-base iw)
    for package in "${wanted[@]}" "${hardware[@]}"; do installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0
    step "Installing system packages"
    run apt-get update -qq || fail "the package lists could not be fetched: is the Pi on the internet?"
    for package in "${hardware[@]}"; do
        if on_a_pi || offered "$package"; then wanted+=("$package"); else warn "this system has no $package."; fi
    done
    # A first boot often runs apt by itself, so wait for it.
    run env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-upgrade \
        -o DPkg::Lock::Timeout=300 "${wanted[@]}"
}

add_user() {
    run groupadd --force --system gpio
    id shotrock &>/dev/null ||
        run useradd --system --user-group --home-dir "$DATA" --no-create-home --shell /usr/sbin/nologin shotrock
    run install -d -m 750 -o shotrock -g shotrock "$DATA"
    run chown -R shotrock:shotrock "$DATA" # a backup restored with sudo belongs to root
}

# Each version gets an environment of its own, so the one that works is untouched until the new one does.
build_release() {
    step "Building shotrock from $source_path"
    release=$PREFIX/releases/NEW
    if $dry_run; then echo "    would build $release, keeping the system's numpy" && return; fi
    local numpy wheel
    scratch=$(mktemp -d -p /var/tmp) # on Trixie /tmp is in memory
    export TMPDIR=$scratch PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
    numpy=$($PYTHON -I -c 'import numpy; print(numpy.__version__)')
    $PYTHON -m venv "$scratch/builder"
    "$scratch/builder/bin/pip" wheel --quiet --no-deps --wheel-dir "$scratch/wheel" "$source_path" ||
        fail "shotrock could not be built from $source_path; the lines above say why"
    wheel=$(find "$scratch/wheel" -name 'shotrock-*.whl')
    [[ -n $wheel ]] || fail "$source_path holds something other than shotrock"
    release=$PREFIX/releases/$({ cat "$wheel" && $PYTHON --version && echo "$numpy"; } | sha256sum | cut -c 1-12)
    if [[ -f $release/complete ]] && loads "$release" 2>/dev/null; then
        echo "This version is already installed."
        return
    fi
    step "Fetching its libraries (a few minutes)"
    $PYTHON -m venv --clear --system-site-packages "$release"
    # apt's picamera2 is compiled against the system's numpy, and stops loading beside another.
    echo "numpy==$numpy" >"$scratch/constraints"
    "$release/bin/pip" install --quiet --only-binary :all: --no-warn-conflicts --constraint "$scratch/constraints" "$wheel" ||
        fail "the libraries could not be installed, and nothing in use was changed: is the Pi on the internet?"
    loads "$release" || fail "the new version does not load, and nothing in use was changed"
    sync
    touch "$release/complete"
}

loads() {
    local modules=cv2,scipy.optimize,shotrock.cli
    installed python3-picamera2 && modules+=,picamera2
    "$1/bin/python" -I -c "import $modules"
}

# packaged FILE: prints one of the release's files for the system.
packaged() { $dry_run || cat "$release"/lib/python3*/site-packages/firmware/system/"$1"; }

write_settings() {
    local name
    {
        echo "# shotrock's settings. After changing them here, run the installer again."
        for name in "${!setting[@]}"; do printf 'SHOTROCK_%s="%s"\n' "$name" "${setting[$name]}"; done | sort
    } | write "$SETTINGS" 640 shotrock
}

hotspot_profile() {
    $dry_run && return
    # WPA2 without management frame protection is what the Pi's radio serves and every tablet joins.
    nmcli --offline connection add type wifi con-name shotrock-hotspot autoconnect no \
        connection.uuid 5b0c7a1e-3d52-4c0e-9a44-73686f74726b \
        wifi.ssid "${setting[HOTSPOT_NAME]}" wifi.mode ap wifi.band bg \
        ipv4.method shared ipv4.addresses 10.42.0.1/24 ipv6.method disabled \
        wifi-sec.key-mgmt wpa-psk wifi-sec.proto rsn wifi-sec.pairwise ccmp wifi-sec.group ccmp \
        wifi-sec.pmf disable wifi-sec.psk "${setting[HOTSPOT_PASSWORD]}"
}

add_hotspot() {
    step "Setting up the hotspot"
    local profile
    profile=$(hotspot_profile)
    write "$HOTSPOT_FILE" 600 root <<<"$profile"
    packaged hotspot.sh | write "$PREFIX/hotspot.sh" 644 root
    packaged shotrock-hotspot.service | write "$UNITS/shotrock-hotspot.service" 644 root
    run systemctl --quiet enable shotrock-hotspot.service
    systemd_runs || return 0
    run systemctl daemon-reload
    run systemctl restart shotrock-hotspot.service
    run nmcli connection reload || warn "NetworkManager is not running, and the hotspot needs it."
    [[ $(LC_ALL=C nmcli radio wifi 2>&1) != disabled ]] ||
        warn "Wi-Fi is off. Set its country with: sudo raspi-config nonint do_wifi_country GB (or US, DE, ...)"
}

add_power() {
    packaged shotrock-power@.path | write "$UNITS/shotrock-power@.path" 644 root
    run systemctl --quiet enable "${POWER_UNITS[@]}"
    if systemd_runs; then run systemctl start "${POWER_UNITS[@]}"; fi
}

remove_power() {
    [[ -e $UNITS/shotrock-power@.path ]] || return 0
    if systemd_runs; then run systemctl stop "${POWER_UNITS[@]}"; fi
    run systemctl --quiet disable "${POWER_UNITS[@]}"
    run rm -f "$UNITS/shotrock-power@.path"
}

remove_unit() {
    [[ -e $UNITS/$1 ]] || return 0
    if systemd_runs; then run systemctl stop "$1"; fi
    run systemctl --quiet disable "$1"
    run rm -f "$UNITS/$1"
    if systemd_runs; then run systemctl daemon-reload; fi
}

remove_hotspot() {
    remove_unit shotrock-hotspot.service
    [[ -e $HOTSPOT_FILE ]] || return 0
    run rm -f "$HOTSPOT_FILE" "$PREFIX/hotspot.sh"
    if systemd_runs; then run nmcli connection reload || true; fi
}

switch_to() {
    release=$1
    packaged shotrock.service | write "$UNITS/shotrock.service" 644 root
    run ln -sfn "$release" "$PREFIX/next"
    run mv -fT "$PREFIX/next" "$PREFIX/current"
    run ln -sfn "$PREFIX/current/bin/shotrock" "$COMMAND"
    run systemctl --quiet enable shotrock.service avahi-daemon.service
    run sync
    if systemd_runs; then run systemctl daemon-reload; fi
}

start_service() {
    step "Starting the service"
    local new=$release previous old_settings='' old since=$EPOCHSECONDS
    previous=$(readlink "$PREFIX/current" || true)
    [[ -r $SETTINGS ]] && old_settings=$(cat "$SETTINGS")
    write_settings
    switch_to "$new"
    if ! systemd_runs; then
        warn "systemd is not running here, so shotrock starts at the next boot."
    elif ! run systemctl restart shotrock.service; then # returns once the server says that it is ready
        journalctl --unit shotrock.service --since "@$since" --lines 15 --no-pager --output cat >&2 || true
        [[ -n $old_settings && -f $previous/complete ]] || fail "shotrock did not start; the lines above say why"
        write "$SETTINGS" 640 shotrock <<<"$old_settings"
        switch_to "$previous"
        systemctl restart shotrock.service || true
        fail "shotrock did not start, so the version and settings from before are back; the lines above say why"
    fi
    $dry_run && return
    for old in "$PREFIX"/releases/*; do [[ $old == "$new" ]] || rm -rf "$old"; done
}

remove_everything() {
    step "Removing shotrock"
    remove_hotspot
    remove_power
    remove_unit shotrock.service
    run rm -rf "$PREFIX"
    if [[ $(readlink "$COMMAND") == "$PREFIX"/* ]]; then run rm -f "$COMMAND"; fi
    if $purge; then
        run rm -rf "$DATA" "$SETTINGS"
        if id shotrock &>/dev/null; then run userdel shotrock; fi
    else
        echo "Games and board profiles stay in $DATA, and the settings in $SETTINGS. --purge deletes them."
    fi
}

main() {
    dry_run=false uninstall=false purge=false scratch=''
    source_path=$(dirname -- "${BASH_SOURCE[0]:-.}")/..
    declare -gA setting=([PORT]=80 [CAMERA]=auto [BUTTON_GPIO]=off [LAMP_GPIO]=off [HOTSPOT]=off)
    read_settings
    read_options "$@"
    $uninstall || check_settings
    if ! $dry_run; then
        ((EUID == 0)) || fail "run this with sudo, or look first with --dry-run"
        exec 9</etc/os-release # any file that is always there will do for a lock
        flock --nonblock 9 || fail "another installer is running; wait for it to end"
        trap 'rm -rf "$scratch"' EXIT
    fi
    if $uninstall; then
        remove_everything
        return
    fi
    check_system
    install_packages
    add_user
    build_release
    start_service
    add_power
    if [[ ${setting[HOTSPOT]} == on ]]; then add_hotspot; else remove_hotspot; fi
    if $dry_run; then
        step "That was a dry run: nothing was changed."
    else
        step "shotrock is installed."
        if [[ -t 1 ]]; then # the card holds the PIN, which no log may
            (cd / && runuser -u shotrock -- "$COMMAND" card)
        else
            echo "For its address and PIN, run: sudo shotrock card"
        fi
    fi
}

main "$@"
