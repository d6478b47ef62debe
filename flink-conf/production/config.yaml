# Settings for a Flink 2.2 cluster that runs Lockstep for months. Give them to every JobManager and
# TaskManager, and change the host names and the folders. Any Flink option may be added.
# Lockstep itself keeps checkpoints when a job is cancelled, and makes them aligned and exactly-once.

jobmanager.rpc.address: flink-jobmanager
jobmanager.memory.process.size: 1600m
# About a third of it is heap. A table in which every row differs needs about 600 MiB of that.
taskmanager.memory.process.size: 3g
taskmanager.numberOfTaskSlots: 2
env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED

# Sweep readers and converge tasks. Each sweep reader holds a connection to each side.
parallelism.default: 2
# The most that a savepoint can be restored at. It cannot be changed afterwards.
pipeline.max-parallelism: 128

# Keys in doubt and open findings live on local disk, and a checkpoint uploads only what is new.
state.backend.type: rocksdb
execution.checkpointing.incremental: true

# Storage that every machine shares: a mounted volume, or s3:// or gs:// with Flink's plug-in.
execution.checkpointing.dir: file:///var/lib/lockstep/checkpoints
execution.checkpointing.savepoint-dir: file:///var/lib/lockstep/savepoints

# A slot lets go of WAL when a checkpoint completes.
execution.checkpointing.interval: 5s
execution.checkpointing.timeout: 5min
execution.checkpointing.num-retained: 1

# Checkpoints queue behind changes, so keep the queues short when a backlog builds.
taskmanager.network.memory.buffer-debloat.enabled: true
execution.buffer-timeout.interval: 20ms

# Whatever fails, restart from the last checkpoint, for as long as it takes.
restart-strategy.type: exponential-delay
restart-strategy.exponential-delay.initial-backoff: 1s
restart-strategy.exponential-delay.max-backoff: 30s

# A JobManager that starts again, or a standby, takes the job up from its last checkpoint.
# On Kubernetes, use the type kubernetes, which needs no ZooKeeper.
high-availability.type: zookeeper
high-availability.zookeeper.quorum: zookeeper:2181
high-availability.storageDir: file:///var/lib/lockstep/high-availability
high-availability.cluster-id: lockstep

# Flink's ports take no password, and who reaches them can run code with the job's passwords.
# Bind them to an address that only the cluster and its operators can reach.
rest.bind-address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1

# Flink's own metrics, such as restarts and checkpoint sizes. Lockstep's come from lockstep serve.
# This reporter listens on every address, so it is off until you take the comments away.
# metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
# metrics.reporter.prometheus.port: 9249
