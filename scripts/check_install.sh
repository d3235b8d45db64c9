#!/usr/bin/env bash
# Install the project in a new environment outside the checkout, and run detect, cluster and serve.
#
#   scripts/check_install.sh [wheel] [git]      (both by default; git installs the last commit)
#
# Needs uv (python3 -m pip install uv). PYTHON names the interpreter that has it.
set -euo pipefail

python=${PYTHON:-python3}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH VIRTUAL_ENV
uv() { "$python" -m uv --quiet "$@"; }

printf 'source,target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n' >edges.csv
"$python" - >table.csv <<'PY'
import random

random.seed(0)
print("name,x,y")
for i in range(60):
    print(f"row{i},{random.gauss(i // 30 * 20, 1)},{random.gauss(i // 30 * 20, 1)}")
PY

check_serve() {
    local port
    port=$("$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    "$1/nx-competition" serve edges.csv --port "$port" >serve.log 2>&1 &
    server=$!
    for _ in $(seq 120); do
        if curl -fs --noproxy '*' -o page.html "http://127.0.0.1:$port/"; then
            grep -qi solara page.html
            kill "$server"
            wait "$server" || true
            server=
            return
        fi
        kill -0 "$server" 2>/dev/null || break
        sleep 1
    done
    cat serve.log
    return 1
}

check() {
    local bin=$work/$1/bin
    uv venv --python "$("$python" -c 'import sys; print(sys.executable)')" "$1"
    uv pip install --python "$bin/python" "nx-competition @ $2"
    "$bin/nx-competition" detect karate --k 2 | grep 'Found 2 communities'
    "$bin/nx-competition" detect edges.csv -o "$1.csv" -o "$1.gexf" --plot "$1.png" | grep 'Found 2 communities'
    "$bin/python" -m nx_competition cluster table.csv --k 2 -o "$1.json" | grep 'Found 2 clusters'
    for suffix in csv gexf png json; do test -s "$1.$suffix"; done
    uv pip install --python "$bin/python" "nx-competition[viz] @ $2"
    check_serve "$bin"
    echo "$1: detect, cluster and serve run"
}

[ $# -gt 0 ] || set -- wheel git
for from in "$@"; do
    case $from in
    wheel)
        uv build --wheel --out-dir dist "$root"
        check wheel "file://$(echo "$work"/dist/*.whl)"
        ;;
    git) check git "git+file://$root" ;;
    *)
        echo "usage: $0 [wheel] [git]" >&2
        exit 2
        ;;
    esac
done
