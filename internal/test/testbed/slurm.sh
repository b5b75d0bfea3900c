# Starts Slurm in the working folder, prints "ready", and runs until its input
# is closed. It must have network, mount and process namespaces of its own.

chmod 755 .
mkdir state scratch n{1..8}
mount -t tmpfs shm /dev/shm
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm resolves no address at all
echo 127.0.0.1 localhost "$(hostname)" n{1..8} > hosts
mount --bind hosts /etc/hosts

export SLURM_CONF=$PWD/slurm.conf
cat > slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
# A requeued job waits until its old credential has expired.
AuthInfo=socket=$PWD/munge.socket,cred_expire=15
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$PWD/state
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n.pid
SlurmdSpoolDir=$PWD/%n
TmpFS=$PWD/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
KillWait=5
MessageTimeout=30
SlurmdParameters=config_overrides
NodeName=n[1-8] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17008] CPUs=4 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES State=UP
END

{
	mungekey --create --keyfile="$PWD/munge.key"
	munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
		--log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
	slurmctld -c -L "$PWD/slurmctld.log"
	for node in n{1..8}; do
		unshare --uts sh -c 'hostname "$1" && exec slurmd -N "$1" -L "$PWD/$1.log"' sh "$node"
	done
} >&2 </dev/null

until [ "$(sinfo -h -o '%D %T')" = "8 idle" ]; do
	[ "$SECONDS" -lt 480 ]
	sleep 0.3
done
echo ready
cat
