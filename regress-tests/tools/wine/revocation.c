// A revocation provider that knows of no revoked certificate.
//
// The test's CA publishes no revocations. Causeway asks Windows to accept that, with
// CERT_CHAIN_POLICY_IGNORE_ALL_REV_UNKNOWN_FLAGS, which Wine 8 does not obey. Issuers, dates and names are still checked.

#include <windows.h>

#include <wincrypt.h>

__declspec(dllexport) BOOL WINAPI CertDllVerifyRevocation(DWORD encoding, DWORD kind, DWORD count, void *contexts[],
                                                          DWORD flags, PCERT_REVOCATION_PARA parameters,
                                                          PCERT_REVOCATION_STATUS status) {
    return TRUE;
}
