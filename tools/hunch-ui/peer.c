#include "tools/hunch-ui/peer.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A line of /proc/net/tcp goes: number, own address, other address, state, queues, timer, retries,
// user, timeouts, inode. A socket that its program has closed has no inode, and passes for root's.
static uid_t user_of(char *after_state) {
    char *rest = NULL;
    const char *fields[6] = {strtok_r(after_state, " ", &rest)};
    for (size_t i = 1; i < sizeof fields / sizeof *fields; i++) {
        fields[i] = strtok_r(NULL, " ", &rest);
    }
    return fields[5] && strcmp(fields[5], "0") != 0 ? (uid_t)strtoul(fields[3], NULL, 10)
                                                    : UI_NO_USER;
}

uid_t ui_peer_user(int socket) {
    struct sockaddr_in ours = {0};
    struct sockaddr_in theirs = {0};
    if (getsockname(socket, (struct sockaddr *)&ours, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(socket, (struct sockaddr *)&theirs, &(socklen_t){sizeof theirs}) != 0) {
        return UI_NO_USER;
    }
    char wanted[48];
    snprintf(wanted, sizeof wanted, ": %08X:%04X %08X:%04X 01 ", theirs.sin_addr.s_addr,
             ntohs(theirs.sin_port), ours.sin_addr.s_addr, ntohs(ours.sin_port)); // Established.
    FILE *table = fopen("/proc/net/tcp", "re");
    char line[256];
    char *found = NULL;
    while (table && !found && fgets(line, sizeof line, table)) {
        found = strstr(line, wanted);
    }
    if (table) {
        fclose(table);
    }
    return found ? user_of(found + strlen(wanted)) : UI_NO_USER;
}
