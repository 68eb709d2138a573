// Which user of this machine is at the other end of a connection.
#ifndef HUNCH_TOOLS_HUNCH_UI_PEER_H
#define HUNCH_TOOLS_HUNCH_UI_PEER_H

#include <sys/types.h>

#define UI_NO_USER ((uid_t)-1)

// UI_NO_USER if the other end is on another machine, or has been closed.
uid_t ui_peer_user(int socket);

#endif
