/* An MPI library for tests, which passes every call on to a real one.
 *
 * SHIM_DAMAGE="RANK CALL N HOW" damages the Nth message that RANK receives by
 * MPI_CALL, or by any call if CALL is "any", once it has arrived. It counts from when
 * the variable last changed. HOW is one of:
 *   first, middle, last  flip a bit of that byte
 *   every                flip a bit of every byte
 *   stale                leave the buffer as it was, as if other pages had been written
 *   replay               give the bytes of the message that was counted before it
 * With Get_count as CALL, it flips a high bit of a message's length.
 *
 * SHIM_VERSION replaces the library's name.
 * SHIM_ENVIRONMENT names a file for the environment that MPI_Init sees.
 *
 * MPI_Init binds the process as MVAPICH's does, and aborts as Cray's does.
 *
 * A handle is an int in one family and a pointer in the other. Either fits a word. */
#define _GNU_SOURCE
#include <dirent.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef intptr_t word;

int PMPI_Init_thread(word, word, int, int *), PMPI_Get_library_version(char *, int *);
int PMPI_Comm_rank(word, int *), PMPI_Comm_size(word, int *), PMPI_Test(void *, int *, void *);
int PMPI_Iallgather(char *, int, word, char *, int, word, word, void *);
int PMPI_Ibcast(char *, int, word, int, word, void *);
int PMPI_Igatherv(char *, int, word, char *, int *, int *, word, int, word, void *);
int PMPI_Ialltoallw(char *, int *, int *, void *, char *, int *, int *, void *, word, void *);
int PMPI_Irecv(char *, int, word, int, int, word, void *), PMPI_Get_count(void *, word, int *);
int PMPI_Type_create_hindexed(int, int *, word *, word, void *);

static int rank = -1, size;

static int is(const char *text, const char *wanted) { return text && !strcmp(text, wanted); }

int MPI_Init_thread(word argc, word argv, int required, int *provided) {
	if (getenv("SHIM_ENVIRONMENT")) {
		FILE *file = fopen(getenv("SHIM_ENVIRONMENT"), "w");
		for (char **variable = environ; *variable; variable++) fprintf(file, "%s\n", *variable);
		fclose(file);
	}
	if (is(getenv("MPICH_GPU_SUPPORT_ENABLED"), "1")) abort();
	if (!is(getenv("MV2_ENABLE_AFFINITY"), "0")) {
		cpu_set_t one = {0};
		CPU_SET(sched_getcpu(), &one);
		DIR *threads = opendir("/proc/self/task");
		for (struct dirent *thread; (thread = readdir(threads));) sched_setaffinity(atoi(thread->d_name), sizeof one, &one);
		closedir(threads);
	}
	return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Get_library_version(char *text, int *length) {
	int code = PMPI_Get_library_version(text, length);
	if (getenv("SHIM_VERSION")) strcpy(text, getenv("SHIM_VERSION"));
	return code;
}

int MPI_Comm_rank(word comm, int *result) {
	PMPI_Comm_size(comm, &size);
	PMPI_Comm_rank(comm, &rank);
	return PMPI_Comm_rank(comm, result);
}

static char how[16];

/* Counts a message, and returns how many more there are before the one to damage, or -1. */
static int countdown(const char *call) {
	static char order[64];
	static int seen;
	const char *text = getenv("SHIM_DAMAGE");
	char wanted[16];
	int victim, n;
	if (!text || sscanf(text, "%d %15s %d %15s", &victim, wanted, &n, how) != 4) return -1;
	if (!is(text, order)) snprintf(order, sizeof order, "%s", text), seen = 0;
	return victim == rank && (is(wanted, call) || is(wanted, "any")) ? n - ++seen : -1;
}

/* The receive that is being watched, and the bytes to put in its place. */
static struct { void *request; char *data, *other; int length, harm; } watched;

static void receiving(const char *call, void *request, char *data, int length) {
	int left = length > 0 ? countdown(call) : -1;
	if (left != 0 && !(left == 1 && is(how, "replay"))) return;
	if (left == 1 || !is(how, "replay")) watched.other = memcpy(malloc(length), data, length);
	watched.request = request, watched.data = data, watched.length = length, watched.harm = left == 0;
}

int MPI_Test(void *request, int *done, void *status) {
	int code = PMPI_Test(request, done, status), n = watched.length;
	if (!*done || request != watched.request) return code;
	watched.request = NULL;
	if (!watched.harm) memcpy(watched.other, watched.data, n);
	else if (is(how, "stale") || is(how, "replay")) memcpy(watched.data, watched.other, n);
	else if (is(how, "every")) while (n--) watched.data[n] ^= 0x40;
	else watched.data[is(how, "first") ? 0 : is(how, "last") ? n - 1 : n / 2] ^= 0x10;
	return code;
}

int MPI_Get_count(void *status, word type, int *count) {
	int code = PMPI_Get_count(status, type, count);
	if (countdown("Get_count") == 0) *count ^= 1 << 27;
	return code;
}

int MPI_Irecv(char *data, int count, word type, int from, int tag, word comm, void *request) {
	receiving("Irecv", request, data, count);
	return PMPI_Irecv(data, count, type, from, tag, comm, request);
}

int MPI_Iallgather(char *mine, int count, word type, char *all, int each, word eachType, word comm, void *request) {
	receiving("Iallgather", request, all, each * size);
	return PMPI_Iallgather(mine, count, type, all, each, eachType, comm, request);
}

int MPI_Ibcast(char *data, int count, word type, int root, word comm, void *request) {
	if (rank != root) receiving("Ibcast", request, data, count);
	return PMPI_Ibcast(data, count, type, root, comm, request);
}

int MPI_Igatherv(char *mine, int count, word type, char *all, int *counts, int *starts, word eachType, int root, word comm, void *request) {
	if (rank == root) receiving("Igatherv", request, all, starts[size - 1] + counts[size - 1]);
	return PMPI_Igatherv(mine, count, type, all, counts, starts, eachType, root, comm, request);
}

/* The first piece of the newest datatype, which in an MPI_Ialltoallw that receives anything is a receive's. */
static word pieceOffset;
static int pieceLength;

int MPI_Type_create_hindexed(int count, int *lengths, word *offsets, word type, void *result) {
	pieceOffset = offsets[0], pieceLength = lengths[0];
	return PMPI_Type_create_hindexed(count, lengths, offsets, type, result);
}

int MPI_Ialltoallw(char *out, int *outCounts, int *outStarts, void *outTypes,
                   char *in, int *inCounts, int *inStarts, void *inTypes, word comm, void *request) {
	int messages = 0;
	for (int peer = 0; peer < size; peer++) messages += inCounts[peer];
	if (messages) receiving("Ialltoallw", request, in + pieceOffset, pieceLength);
	return PMPI_Ialltoallw(out, outCounts, outStarts, outTypes, in, inCounts, inStarts, inTypes, comm, request);
}
