# Downloads the locked modules, and compiles them and the standard library into $CACHE. The project is not here.
export GOGC=400 GOFLAGS=-modcacherw GOCACHE=$CACHE
mkdir -p "$CACHE"
job=$PWD

# Each line of modules.txt is a set of manifests, the value of -mod, and the folder of a module among them.
for_each_module() {
  while read -r number mode root; do
    (cd "modules/$number/$root" && GOFLAGS="$GOFLAGS -mod=$mode" "$1" "$job/modules/$number.txt")
  done <modules.txt
}

list() {
  xargs -r -a "$1" go list -e -deps "${FLAGS[@]}" "${@:2}"
}

download() {
  # Fetches the go.mod of each module. Before Go 1.17 every build reads them all.
  go mod graph >/dev/null || go list -e . >/dev/null
  # A package that is not for this system is no loss. A download that fails is.
  list "$1" -f '{{with .Error}}{{.}}{{end}}' >"$job/errors.txt"
  cat "$job/errors.txt" >&2
  if grep -qE 'https?://|verifying|checksum mismatch|unknown revision|no space left' "$job/errors.txt"; then
    return 1
  fi
  list "$1" -f '{{if .Standard}}{{.ImportPath}}{{end}}' >>"$job/standard.txt"
}

# Once for the agent, and once with the testing package that grading uses.
compile() {
  list "$1" -export -f '{{""}}'
  list "$1" -export -f '{{""}}' -overlay="$job/overlay.json"
}

for_each_module download
# An older Go lacks some of them.
go list std | grep -Fxf standard.txt >known.txt
if [ -d "$(dirname "$SHARED")" ]; then
  # The standard library, and nothing else, is compiled once for all locks with this toolchain.
  GOCACHE=$SHARED compile known.txt
  cp -r "$SHARED/." "$CACHE" || true
fi
compile known.txt
go build "${FLAGS[@]}" -overlay=overlay.json testing
for_each_module compile
# Go deletes entries that look unused for days, and rewrites those that it uses.
find "$CACHE" -type f -exec touch -d 2037-01-01 {} +
