# shellcheck shell=bash
# Installs the servers that Maven cannot fetch. bin/test, bin/bench and bin/endure read this file.

export LOCKSTEP_SERVERS=${LOCKSTEP_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/servers}

# Takes a folder, a program in it that shows that it is installed, and packages.
from_conda_forge() {
  "$LOCKSTEP_SERVERS/$1/bin/$2" --version >/dev/null 2>&1 && return
  echo "Installing $3 from conda-forge in $LOCKSTEP_SERVERS" >&2
  "$(command -v micromamba || command -v mamba || command -v conda || echo false)" create --quiet --yes \
    --prefix "$LOCKSTEP_SERVERS/$1" --override-channels --channel conda-forge "${@:3}" >&2
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo --non-interactive "$@"; fi
}

from_debian() {
  echo "Installing $* from Debian's packages" >&2
  command -v apt-get >/dev/null && as_root sh -c \
    'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"' sh "$@" >&2
}

install_mysql() {
  local version
  for version in "$@"; do
    from_conda_forge "mysql-$version" mysqld "mysql-server=$version" || return
  done
}

install_redis() {
  local version
  for version in "$@"; do
    from_conda_forge "redis-$version" redis-server "redis-server=$version" || return
  done
}

install_valkey() {
  from_conda_forge valkey valkey-server valkey-server=9
}

install_postgres() {
  from_conda_forge "postgres-$1" postgres "postgresql=$1"
}

install_postgis() {
  from_conda_forge postgis postgres postgis=3.6
}

# ClickHouse's makers publish its engine as chDB. Debian's server is too old for the driver.
install_clickhouse() {
  from_conda_forge clickhouse node nodejs=22 || return
  [ -d "$LOCKSTEP_SERVERS/clickhouse/node_modules/chdb" ] || PATH=$LOCKSTEP_SERVERS/clickhouse/bin:$PATH \
    npm install --silent --no-audit --ignore-scripts --prefix "$LOCKSTEP_SERVERS/clickhouse" chdb@3.4.0 >&2
}

install_trino() {
  from_conda_forge trino java trino-server=434
}

install_presto() {
  [ -x "$LOCKSTEP_SERVERS/presto/bin/socat" ] || from_conda_forge presto socat presto-server=0.284 socat
}

install_operations() {
  from_conda_forge kubernetes kube-apiserver kubernetes-server kubernetes-client etcd || return
  [ -x "$LOCKSTEP_SERVERS/prometheus/usr/bin/promtool" ] && return
  # Installing the package would start a server, so it is only unpacked.
  as_root apt-get update -qq >&2 && mkdir -p "$LOCKSTEP_SERVERS/prometheus" &&
    (cd "$LOCKSTEP_SERVERS/prometheus" && apt-get download -qq prometheus >&2 && dpkg -x ./*.deb . && rm ./*.deb)
}

# It has a repository of its own, since two runs of Maven cannot safely fill one at once.
install_connect() {
  local home=$LOCKSTEP_SERVERS/connect pom=src/test/connect/pom.xml
  cmp -s "$pom" "$home/pom.xml" && return
  echo "Installing Kafka Connect and Debezium from Maven in $home" >&2
  rm -rf "$home" && MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn --batch-mode --quiet --file "$pom" \
    "-Dmaven.repo.local=$home/repository" "-DoutputDirectory=$home/lib" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2 &&
    rm -rf "$home/repository" && cp "$pom" "$home"
}

install_postgres_pipelines() {
  [ -f /usr/share/postgresql/15/extension/pglogical.control ] && [ -f /usr/lib/postgresql/15/lib/wal2json.so ] &&
    hash pgcopydb pgloader curl 2>/dev/null && return
  from_debian postgresql-15-pglogical postgresql-15-wal2json pgcopydb pgloader curl
}

install_browser() {
  hash chromium chromedriver 2>/dev/null || from_debian chromium chromium-driver
}

install_mariadb() {
  PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null && hash mariadb-install-db my_print_defaults 2>/dev/null && return
  from_debian mariadb-server-core mariadb-client-core
}

# Builds the tests, and runs a class of theirs with these arguments.
run_from_tests() {
  mvn --batch-mode --quiet -Dquick -Prelease -Dassembly.skipAssembly -DskipTests package dependency:build-classpath -Dmdep.outputFile=target/test-classpath >&2
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -DonDisk=true -Djava.util.logging.config.file=src/test/resources/logging.properties \
    --add-opens=java.base/java.util=ALL-UNNAMED \
    -cp "target/test-classes:target/classes:target/lib/flink-shaded-guava31.jar:$(cat target/test-classpath)" "$@"
}
