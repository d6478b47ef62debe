# Settings of the embedded Flink that runs `lockstep watch`. Any Flink 2.2 option may be added.
# Those for a cluster are in production/.
# Lockstep itself sets where checkpoints go, keeps them, and makes them aligned and exactly-once.
# It also sets RocksDB's options factory, which keeps its log and its manifest small.

# Sweep readers and converge tasks. Each sweep reader holds a connection to each side.
parallelism.default: 2
pipeline.max-parallelism: 128

# Keys in doubt and open findings live on disk, so they do not count against the heap.
state.backend.type: rocksdb
taskmanager.memory.managed.size: 256m
execution.checkpointing.incremental: true

# A slot lets go of WAL when a checkpoint completes.
execution.checkpointing.interval: 1s
execution.checkpointing.timeout: 5min
execution.checkpointing.num-retained: 1

# Checkpoints queue behind changes, so keep the queues short when a backlog builds.
taskmanager.network.memory.buffer-debloat.enabled: true
execution.buffer-timeout.interval: 40ms

# Whatever fails, restart from the last checkpoint, for as long as it takes.
restart-strategy.type: exponential-delay
restart-strategy.exponential-delay.initial-backoff: 1s
restart-strategy.exponential-delay.max-backoff: 10s

# A pause of the whole process, as when a laptop sleeps, is no reason to restart.
heartbeat.timeout: 10min

# Flink's ports take no password, so they stay on this machine.
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.bind-port: 0
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
web.submit.enable: false
web.cancel.enable: false
