#include "tools/hunch-pacs/connection.h"

#include <dcmtk/dcmnet/dcmtrans.h>
#include <openssl/ssl.h>

void require(const OFCondition &condition, const std::string &what) {
    if (condition.bad()) {
        const std::string text = condition.text(); // Its last line has the cause.
        throw std::runtime_error(what + ": " + text.substr(text.find_last_of('\n') + 1));
    }
}

void describe(const std::exception &failure, hunch_error *why) {
    why->status = HUNCH_ERROR_IO;
    snprintf(why->message, sizeof why->message, "%s", failure.what());
}

// Both ends show a certificate. The profile is that of PS3.15 B.10, which needs TLS 1.2 at least.
static std::unique_ptr<DcmTLSTransportLayer> secure_layer(T_ASC_NetworkRole role, pacs_tls tls,
                                                          const char *peer) {
    auto layer = std::make_unique<DcmTLSTransportLayer>(role, nullptr, OFTrue);
    layer->setPrivateKeyPasswd(""); // Or it would ask at the terminal.
    require(layer->setTLSProfile(TSP_Profile_BCP195_ND), "TLS");
    require(layer->activateCipherSuites(), "TLS");
    require(layer->addTrustedCertificateFile(tls.trusted, DCF_Filetype_PEM), tls.trusted);
    require(layer->setPrivateKeyFile(tls.key, DCF_Filetype_PEM), tls.key);
#if OFFIS_DCMTK_VERSION_NUMBER >= 368
    require(layer->setCertificateFile(tls.certificate, DCF_Filetype_PEM, TSP_Profile_BCP195_ND),
            tls.certificate);
#else
    require(layer->setCertificateFile(tls.certificate, DCF_Filetype_PEM), tls.certificate);
#endif
    if (!layer->checkPrivateKeyMatchesCertificate()) {
        throw std::runtime_error(std::string(tls.key) + ": is not the key of " + tls.certificate);
    }
    layer->setCertificateVerification(DCV_requireCertificate);
    X509_VERIFY_PARAM *checks = SSL_CTX_get0_param(layer->getNativeHandle());
    if (peer && !X509_VERIFY_PARAM_set1_ip_asc(checks, peer) &&
        !X509_VERIFY_PARAM_set1_host(checks, peer, 0)) {
        throw std::bad_alloc();
    }
    return layer;
}

static void silence_dcmtk() {
    OFLog::configure(OFLogger::OFF_LOG_LEVEL); // It would log patients' names.
}

bool pacs_check_tls(pacs_tls tls, hunch_error *why) {
    try {
        silence_dcmtk();
        secure_layer(NET_ACCEPTOR, tls, nullptr);
        return true;
    } catch (const std::exception &failure) {
        describe(failure, why);
        return false;
    }
}

connection::connection(T_ASC_NetworkRole role, pacs_tls tls, const char *peer) {
    silence_dcmtk();
    setenv("TCP_NODELAY", "1", 0);
    dcmDisableGethostbyaddr.set(OFTrue);
    dcmConnectionTimeout.set(PACS_PATIENCE);
    dcmSocketReceiveTimeout.set(PACS_PATIENCE);
    dcmSocketSendTimeout.set(PACS_PATIENCE);
    secure = tls.certificate ? secure_layer(role, tls, peer) : nullptr;
    require(ASC_initializeNetwork(role, 0, PACS_PATIENCE, &network), "the network");
    if (secure) {
        require(ASC_setTransportLayer(network, secure.get(), 0), "TLS");
    }
}

connection::~connection() {
    if (association) {
        ASC_dropAssociation(association);
        ASC_destroyAssociation(&association);
    }
    ASC_dropNetwork(&network);
}
