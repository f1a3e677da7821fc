#!/bin/bash
# Raises shotrock's hotspot while no known network is in reach.
#
# NetworkManager's own priorities are not enough: it never leaves a connection that works, so after a power
# cut, when the router boots more slowly than the Pi, the box would stay on its hotspot for good.
set -euo pipefail
export LC_ALL=C

readonly HOTSPOT=shotrock-hotspot
readonly STEP_S=5
readonly JOIN_STEPS=9  # 45 s, for NetworkManager to scan and join
readonly IDLE_STEPS=60 # 5 minutes with nobody on the hotspot, before looking for a known network again

# Fields of nmcli's terse output, without the hotspot's own line.
others() { nmcli --terse --fields "$1" "${@:2}" | grep -v ":$HOTSPOT\$" || true; }

on_a_network() { [[ $(others TYPE,STATE,CONNECTION device) =~ (^|$'\n')(wifi|ethernet):connected ]]; }

knows_wifi() { [[ $(others TYPE,NAME connection show) == *802-11-wireless:* ]]; }

hotspot_device() { nmcli --get-values GENERAL.IP-IFACE connection show "$HOTSPOT"; }

wait_for_a_network() {
    local step
    for ((step = 0; step < JOIN_STEPS; step++)); do
        on_a_network && return 0
        sleep "$STEP_S"
    done
    return 1
}

# One radio cannot look for networks while it serves, so the hotspot pauses, but never under a player.
serve_until_idle() {
    local idle=0 device
    while device=$(hotspot_device) && [[ -n $device ]]; do
        if [[ -n $(iw dev "$device" station dump) ]]; then idle=0; else idle=$((idle + 1)); fi
        if ((idle >= IDLE_STEPS)) && { knows_wifi || on_a_network; }; then
            nmcli connection down "$HOTSPOT"
            return
        fi
        sleep "$STEP_S"
    done
}

while true; do
    if [[ -n $(hotspot_device) ]]; then
        serve_until_idle
    elif wait_for_a_network; then
        sleep $((JOIN_STEPS * STEP_S))
    else
        nmcli connection up "$HOTSPOT" || echo "The hotspot did not start. Is the Wi-Fi country set?" >&2
    fi
done
