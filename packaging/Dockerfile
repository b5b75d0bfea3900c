# allpairs with Open MPI. The context is the folder that packaging/build fills:
#
#   docker build -f packaging/Dockerfile -t allpairs dist
#
# BASE is any Debian or Ubuntu image; packaging/base-image makes one.
ARG BASE=debian:12-slim

FROM ${BASE} AS mpi
# mpirun reaches other containers by ssh. No key stays in the image.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    openmpi-bin openssh-client openssh-server \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /etc/ssh/ssh_host_*
ENV OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

FROM mpi
COPY allpairs_*.deb /tmp/
RUN dpkg -i /tmp/allpairs_*_"$(dpkg --print-architecture)".deb && rm /tmp/allpairs_*.deb
CMD ["allpairs", "--help"]
