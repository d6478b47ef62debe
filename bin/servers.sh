# shellcheck shell=bash
# Installs the servers that Maven cannot fetch. bin/test and bin/bench read this file.

export LOCKSTEP_SERVERS=${LOCKSTEP_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/servers}

install_mysql() {
  local version
  for version in "$@"; do
    "$LOCKSTEP_SERVERS/mysql-$version/bin/mysqld" --version >/dev/null 2>&1 && continue
    echo "Installing MySQL $version from conda-forge in $LOCKSTEP_SERVERS" >&2
    "$(command -v micromamba || command -v mamba || command -v conda || echo false)" create --quiet --yes \
      --prefix "$LOCKSTEP_SERVERS/mysql-$version" --override-channels --channel conda-forge "mysql-server=$version" >&2 || return
  done
}

install_mariadb() {
  PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null && hash mariadb-install-db my_print_defaults 2>/dev/null && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
  echo "Installing MariaDB's server binaries from Debian's packages. No service is set up." >&2
  command -v apt-get >/dev/null && ${as_root[@]+"${as_root[@]}"} sh -c \
    'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends mariadb-server-core mariadb-client-core' >&2
}
