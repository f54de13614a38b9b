#!/bin/sh
# The process of a fake provider. Its calls are served by the test, on $FAKE/socket.
exec 3<>"$FAKE/stop"
trap 'echo "the child is interrupted" >&2' INT
socket=$FAKE/socket
if [ -n "$PLUGIN_UNIX_SOCKET_DIR" ]; then
  socket=$PLUGIN_UNIX_SOCKET_DIR/child
  ln -s "$FAKE/socket" "$socket"
fi
echo "$PLUGIN_CLIENT_CERT" >"$FAKE/certificate"
echo $$ >"$FAKE/pid"
eval "${FAKE_START:-echo \"1|6|unix|\$socket|grpc|\"}"
# A signal ends the read too.
until read -r status <&3; do :; done
exit "$status"
