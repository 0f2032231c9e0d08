/** The script's exit code for any failure. GNU tar uses the same one. */
export const SCRIPT_FAILURE = 2;
/** What the script prints first if the destination is not an existing folder, and so becomes the copy's name. */
export const NEW_NAME = 'new';

/**
 * The container's side of `copyToPod`, for any POSIX shell. The text is fixed, and paths come only as arguments:
 *
 * 1. `to`: the destination.
 * 2. `inner`: the name to give the copy inside `to`, if `to` is a folder.
 * 3. `root`: the name of the archive's first entry.
 * 4. `unique`: a random name, which the archive's last entry has. The script prints it on success.
 * 5. `modes`: `keep` to preserve modes. For a user other than root, BusyBox does that only as far as the umask allows.
 *
 * The script unpacks into a hidden folder on the destination's file system. It moves nothing from there unless the last
 * entry has arrived and no file clashes with a folder, because tar alone accepts an archive that ends between two files.
 * A folder must be writable to be renamed, so a read-only one is made writable for the move.
 *
 * On a failure the script prints "UNIQUE failed" to stderr, and then reads its input until the client disconnects:
 * containerd may never report the exit of a command that leaves input unread.
 */
export const RECEIVE_SCRIPT: string = `set -eu
to=$1 inner=$2 root=$3 unique=$4 modes=$5 stage=
tidy() {
  [ -z "$stage" ] || rm -rf "$stage" 2>/dev/null || { chmod -R u+rwx "$stage"; rm -rf "$stage"; }
}
trap 'set +e; tidy; echo "$unique failed" >&2; cat >/dev/null; exit ${SCRIPT_FAILURE}' EXIT
trap exit HUP INT PIPE TERM
refuse() { printf '%s\\n' "$1" >&2; exit 1; }
folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
move() {
  if folder "$1" && [ ! -w "$1" ]; then chmod u+w "$1"; mv -f "$1" "$2"; chmod u-w "$2"; else mv -f "$1" "$2"; fi
}
check() (
  [ -w "$2" ] || refuse "$2 is not writable"
  for each in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    there=$2/\${each##*/}
    if folder "$each" && [ -d "$there" ]; then check "$each" "$there"
    elif folder "$each"; then [ ! -e "$there" ] && [ ! -L "$there" ] || refuse "$there is no folder"
    elif [ -e "$each" ] || [ -L "$each" ]; then ! folder "$there" || refuse "$there is a folder"
    fi
  done
)
merge() (
  from=$1 into=$2
  set --
  [ -w "$from" ] || chmod u+w "$from"
  for each in "$from"/* "$from"/.[!.]* "$from"/..?*; do
    there=$into/\${each##*/}
    if folder "$each" && [ -d "$there" ]; then merge "$each" "$there"
    elif folder "$each" && [ ! -w "$each" ]; then move "$each" "$there"
    elif [ -e "$each" ] || [ -L "$each" ]; then set -- "$@" "$each"
    fi
    if [ $# = 100 ]; then mv -f "$@" "$into"; set --; fi
  done
  [ $# = 0 ] || mv -f "$@" "$into"
)
if [ -d "$to" ]; then to=\${to%/}/$inner; else echo ${NEW_NAME}; fi
if [ -d "$to" ]; then home=$to; else home=\${to%/*}/; fi
[ -d "$home" ] || refuse "$home is no folder"
[ ! -e "$to" ] || [ -f "$to" ] || [ -d "$to" ] || refuse "$to is neither a file nor a folder"
[ -w "$home" ] || refuse "$home is not writable"
mkdir -m 700 "\${home%/}/$unique"
stage=\${home%/}/$unique
if [ "$modes" = keep ]; then umask 0; set -- -p; else set -- --no-same-permissions --no-same-owner; fi
(cd "$stage" && exec tar -xmf - "$@")
[ -e "$stage/$unique" ] || refuse 'the archive was cut short'
if [ -f "$to" ] && [ -d "$stage/$root" ]; then refuse "$to is a file"
elif [ ! -d "$to" ]; then move "$stage/$root" "$to"
elif [ -d "$stage/$root" ]; then check "$stage/$root" "$to"; merge "$stage/$root" "$to"
else refuse "$to is a folder"
fi
trap - EXIT
tidy
echo "$unique"`;
