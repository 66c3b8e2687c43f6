#!/bin/sh
# Stands in for `sideband mcp`. $DSH_HOME/mode picks its behaviour; it records how it was started.
export -p >"$DSH_HOME/seen-env"
printf '%s\n' "$(pwd -P)" "$@" >"$DSH_HOME/seen-args"
mode=
[ -f "$DSH_HOME/mode" ] && read -r mode <"$DSH_HOME/mode"
trap 'exit 42' TERM
report='{"ok":true,"dshRunning":true}'
case $mode in
  crash) echo 'the store is not writable' >&2; exit 3 ;;
  banner) echo 'Welcome!' ;;
  mute) while read -r _; do :; done; exit 0 ;;
  stopped) report='{"ok":true,"dshRunning":false}' ;;
  off) report='{"ok":true,"dshRunning":false,"fix":"Upgrade Sideband."}' ;;
  broken) report='{"error":"the disk is full"}' ;;
esac
while read -r line; do
  case $line in
    *'"initialize"'*) result='"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"s","version":"1"}' ;;
    *'"tools/list"'*) result='"tools":[]' ;;
    *'"id":'*) result="\"content\":[],\"structuredContent\":$report" ;;
    *) continue ;;
  esac
  id=${line#*'"id":'}
  [ "$mode" = slow ] && /bin/sleep 1
  echo '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":""}}'
  echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%[!0-9]*},\"result\":{$result}}"
done
