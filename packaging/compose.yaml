# Four hosts on a private network, with shared inputs and private scratch.
# docs/install.md shows how to run a job on them.
x-host: &host
  image: ${ALLPAIRS_IMAGE:-allpairs}
  command: [bash, /start-host]
  init: true
  networks: [cluster]
  environment:
    OMPI_MCA_hwloc_base_binding_policy: none # or each rank would get one core
  volumes:
    - ./start-host:/start-host:ro
    - ${ALLPAIRS_INPUTS:?set it to the full path of the input folder}:/inputs:ro
    - ${ALLPAIRS_OUTPUTS:?set it to the full path of a folder of yours}:/outputs
    - keys:/keys
    - /tmp # scratch: each host gets a volume of its own

services:
  host1: {<<: *host, hostname: host1}
  host2: {<<: *host, hostname: host2}
  host3: {<<: *host, hostname: host3}
  host4: {<<: *host, hostname: host4}

networks:
  cluster:
    internal: true

volumes:
  keys:
