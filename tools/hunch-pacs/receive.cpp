// C-ECHO and C-STORE, as a service class provider.
#include <algorithm>
#include <dcmtk/dcmdata/dcostrmf.h>
#include <unistd.h>

#include "tools/hunch-pacs/connection.h"

static const char *classes[] = {UID_VerificationSOPClass, UID_ComputedRadiographyImageStorage,
                                UID_DigitalXRayImageStorageForPresentation};

// In order of preference. Those that lose detail are last, so no caller compresses a film for us.
static const char *syntaxes[] = {UID_LittleEndianExplicitTransferSyntax,
                                 UID_LittleEndianImplicitTransferSyntax,
                                 UID_JPEGProcess14SV1TransferSyntax,
                                 UID_JPEGProcess14TransferSyntax,
                                 UID_JPEGLSLosslessTransferSyntax,
                                 UID_JPEG2000LosslessOnlyTransferSyntax,
                                 UID_RLELosslessTransferSyntax,
                                 UID_BigEndianExplicitTransferSyntax,
                                 UID_JPEG2000TransferSyntax,
                                 UID_JPEGLSLossyTransferSyntax,
                                 UID_JPEGProcess2_4TransferSyntax,
                                 UID_JPEGProcess1TransferSyntax};

// Spaces around a title mean nothing (PS3.5 6.2).
static std::string trimmed(const std::string &title) {
    const size_t first = std::min(title.find_first_not_of(' '), title.size());
    return title.substr(first, title.find_last_not_of(' ') + 1 - first);
}

static void negotiate(T_ASC_Association *association, const pacs_reception &r) {
    T_ASC_Parameters *asked = association->params;
    const std::string caller = trimmed(asked->DULparams.callingAPTitle);
    const std::string called = trimmed(asked->DULparams.calledAPTitle);
    if (called != r.title || !r.admits(r.context, caller.c_str())) {
        const T_ASC_RejectParameters refusal = {
            ASC_RESULT_REJECTEDPERMANENT, ASC_SOURCE_SERVICEUSER,
            called != r.title ? ASC_REASON_SU_CALLEDAETITLENOTRECOGNIZED
                              : ASC_REASON_SU_CALLINGAETITLENOTRECOGNIZED};
        ASC_rejectAssociation(association, &refusal);
        throw std::runtime_error(
            "refused \"" + caller + "\", which " +
            (called != r.title ? "called \"" + called + "\"" : "no --allow names"));
    }
    require(ASC_acceptContextsWithPreferredTransferSyntaxes(asked, classes, std::size(classes),
                                                            syntaxes, std::size(syntaxes)),
            "choosing what to accept");
    require(ASC_acknowledgeAssociation(association), "accepting");
}

static bool is_as_announced(const char *path, const T_DIMSE_C_StoreRQ &request,
                            const char *sop_class) {
    DcmFileFormat file;
    OFString stated_class;
    OFString instance;
    return file.loadFile(path).good() &&
           file.getDataset()->findAndGetOFString(DCM_SOPClassUID, stated_class).good() &&
           file.getDataset()->findAndGetOFString(DCM_SOPInstanceUID, instance).good() &&
           stated_class == sop_class && instance == request.AffectedSOPInstanceUID &&
           file.getDataset()->tagExists(DCM_PixelData);
}

// The data set goes to the file as it comes, byte for byte.
static uint16_t take_film(T_ASC_Association *association, T_ASC_PresentationContextID id,
                          const T_DIMSE_C_StoreRQ &request, const pacs_reception &r) {
    DcmOutputFileStream *made = nullptr;
    if (DIMSE_createFilestream(r.draft, &request, association, id, 1, &made).bad()) {
        DIC_UL bytes = 0;
        DIC_UL pieces = 0;
        require(DIMSE_ignoreDataSet(association, DIMSE_NONBLOCKING, PACS_PATIENCE, &bytes, &pieces),
                "receiving");
        return STATUS_STORE_Refused_OutOfResources;
    }
    std::unique_ptr<DcmOutputFileStream> stream(made);
    T_ASC_PresentationContextID used = 0;
    const OFCondition received = DIMSE_receiveDataSetInFile(
        association, DIMSE_NONBLOCKING, PACS_PATIENCE, &used, stream.get(), nullptr, nullptr);
    const offile_off_t size = stream->tell();
    stream.reset();
    require(received.code() == DIMSEC_OUTOFRESOURCES ? EC_Normal : received, "receiving");
    if (received.bad() || OFStandard::getFileSize(r.draft) != static_cast<size_t>(size)) {
        return STATUS_STORE_Refused_OutOfResources;
    }
    T_ASC_PresentationContext context;
    require(ASC_findAcceptedPresentationContext(association->params, id, &context), "receiving");
    if (used != id || !is_as_announced(r.draft, request, context.abstractSyntax)) {
        return STATUS_STORE_Error_CannotUnderstand;
    }
    return r.keep(r.context) ? STATUS_Success : STATUS_STORE_Refused_OutOfResources;
}

static void store(T_ASC_Association *association, T_ASC_PresentationContextID id,
                  const T_DIMSE_C_StoreRQ &request, const pacs_reception &r) {
    T_DIMSE_C_StoreRSP response = {};
    response.DimseStatus = take_film(association, id, request, r);
    unlink(r.draft);
    if (response.DimseStatus != STATUS_Success) {
        r.warn(r.context,
               response.DimseStatus == STATUS_STORE_Error_CannotUnderstand
                   ? "refused a film that is damaged, or is not what was announced"
                   : "refused a film that is too large, or for which the disk has no room");
    }
    require(DIMSE_sendStoreResponse(association, id, &request, &response, nullptr), "replying");
}

static void serve(T_ASC_Association *association, const pacs_reception &r) {
    for (;;) {
        T_ASC_PresentationContextID id = 0;
        T_DIMSE_Message message = {};
        const OFCondition heard = DIMSE_receiveCommand(association, DIMSE_NONBLOCKING,
                                                       PACS_PATIENCE, &id, &message, nullptr);
        if (heard == DUL_PEERREQUESTEDRELEASE) {
            ASC_acknowledgeRelease(association);
            return;
        }
        require(heard, "waiting for a command");
        if (message.CommandField == DIMSE_C_ECHO_RQ) {
            require(DIMSE_sendEchoResponse(association, id, &message.msg.CEchoRQ, STATUS_Success,
                                           nullptr),
                    "replying");
        } else if (message.CommandField == DIMSE_C_STORE_RQ) {
            store(association, id, message.msg.CStoreRQ, r);
        } else {
            throw std::runtime_error("sent a command that is neither C-ECHO nor C-STORE");
        }
    }
}

void pacs_receive(int socket, const pacs_reception *reception) {
    try {
        dcmExternalSocketHandle.set(socket); // So DCMTK opens no port of its own.
        connection c(NET_ACCEPTOR, reception->tls, nullptr);
        require(ASC_receiveAssociation(c.network, &c.association, ASC_MAXIMUMPDUSIZE, nullptr,
                                       nullptr, c.secure != nullptr, DUL_NOBLOCK, PACS_PATIENCE),
                "no association");
        negotiate(c.association, *reception);
        serve(c.association, *reception);
    } catch (const std::exception &failure) {
        unlink(reception->draft);
        reception->warn(reception->context, failure.what());
    }
}
