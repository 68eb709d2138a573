// C-STORE, as a service class user.
#include "tools/hunch-pacs/connection.h"

#include <dcmtk/dcmnet/diutil.h>

static void associate(connection &c, const pacs_dispatch &d) {
    static const char *const classes[] = {UID_ComprehensiveSRStorage,
                                          UID_SecondaryCaptureImageStorage};
    static const char *syntaxes[] = {UID_LittleEndianExplicitTransferSyntax,
                                     UID_LittleEndianImplicitTransferSyntax};
    const std::string address = std::string(d.archive.host) + ":" + std::to_string(d.archive.port);
    T_ASC_Parameters *asked = nullptr;
#if OFFIS_DCMTK_VERSION_NUMBER >= 368
    require(ASC_createAssociationParameters(&asked, ASC_DEFAULTMAXPDU, PACS_PATIENCE), address);
#else
    require(ASC_createAssociationParameters(&asked, ASC_DEFAULTMAXPDU), address);
#endif
    ASC_setAPTitles(asked, d.title, d.archive.title, nullptr);
    ASC_setPresentationAddresses(asked, "", address.c_str());
    ASC_setTransportLayerType(asked, c.secure != nullptr);
    for (size_t i = 0; i < std::size(classes); i++) {
        ASC_addPresentationContext(asked, 2 * i + 1, classes[i], syntaxes, std::size(syntaxes));
    }
    const OFCondition result = ASC_requestAssociation(c.network, asked, &c.association);
    if (!c.association) { // Otherwise it has taken them over.
        ASC_destroyAssociationParameters(&asked);
    }
    require(result, address);
}

// Gives why this one file was not taken, or "". A broken association throws.
static std::string send_file(T_ASC_Association *association, const char *path) {
    DcmFileFormat file;
    T_DIMSE_C_StoreRQ request = {};
    if (file.loadFile(path).bad() || file.loadAllDataIntoMemory().bad() ||
        !DU_findSOPClassAndInstanceInDataSet(
            file.getDataset(), request.AffectedSOPClassUID, sizeof request.AffectedSOPClassUID,
            request.AffectedSOPInstanceUID, sizeof request.AffectedSOPInstanceUID)) {
        return "it cannot be read as DICOM";
    }
    const T_ASC_PresentationContextID id =
        ASC_findAcceptedPresentationContextID(association, request.AffectedSOPClassUID);
    if (id == 0) {
        return std::string("the archive does not take ") +
               dcmFindNameOfUID(request.AffectedSOPClassUID, "its kind");
    }
    request.MessageID = association->nextMsgID++;
    request.DataSetType = DIMSE_DATASET_PRESENT;
    T_DIMSE_C_StoreRSP response = {};
    require(DIMSE_storeUser(association, id, &request, nullptr, file.getDataset(), nullptr, nullptr,
                            DIMSE_NONBLOCKING, PACS_PATIENCE, &response, nullptr),
            "sending");
    const uint16_t status = response.DimseStatus;
    const bool taken = status == STATUS_Success || DICOM_WARNING_STATUS(status) ||
                       status == STATUS_N_DuplicateSOPInstance;
    return taken ? "" : std::string("the archive says ") + DU_cstoreStatusString(status);
}

bool pacs_send(const pacs_dispatch *dispatch, hunch_error *why) {
    try {
        connection c(NET_REQUESTOR, dispatch->tls, dispatch->archive.host);
        associate(c, *dispatch);
        std::string refusal;
        for (const char *const *path = dispatch->paths; path < dispatch->paths + dispatch->count;
             path++) {
            const std::string cause = send_file(c.association, *path);
            if (cause.empty()) {
                dispatch->sent(*path);
            } else if (refusal.empty()) {
                refusal = std::string(*path) + ": " + cause;
            }
        }
        ASC_releaseAssociation(c.association);
        if (!refusal.empty()) {
            throw std::runtime_error(refusal);
        }
        return true;
    } catch (const std::exception &failure) {
        describe(failure, why);
        return false;
    }
}
