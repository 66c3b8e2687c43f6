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
  stopped) report='{"ok":false,"dshRunning":false,"fix":"Run dsh web."}' ;;
esac
id=0
while read -r line; do
  case $line in *'"id"'*) id=$((id + 1)) ;; *) continue ;; esac
  [ "$mode" = slow ] && /bin/sleep 1
  echo '{"jsonrpc":"2.0","method":"notifications/message","params":{}}'
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{\"structuredContent\":$report}}"
done
