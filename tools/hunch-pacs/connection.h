// What receiving and sending share.
#ifndef HUNCH_TOOLS_HUNCH_PACS_CONNECTION_H
#define HUNCH_TOOLS_HUNCH_PACS_CONNECTION_H

#include <dcmtk/config/osconfig.h>

#include <dcmtk/dcmdata/dctk.h>
#include <dcmtk/dcmnet/dimse.h>
#include <dcmtk/dcmtls/tlslayer.h>
#include <memory>
#include <stdexcept>

#include "tools/hunch-pacs/network.h"

// Throws a std::runtime_error that begins with `what`.
void require(const OFCondition &condition, const std::string &what);

void describe(const std::exception &failure, hunch_error *why);

// One end of at most one association.
class connection {
  public:
    // `peer` is the name or address that its certificate must have, or NULL for any.
    connection(T_ASC_NetworkRole role, pacs_tls tls, const char *peer);
    connection(const connection &) = delete;
    connection &operator=(const connection &) = delete;
    ~connection();

    std::unique_ptr<DcmTLSTransportLayer> secure;
    T_ASC_Network *network = nullptr;
    T_ASC_Association *association = nullptr;
};

#endif
