// `trust.exe` adds the CA in the variable CA, as PEM, to the roots of Wine's prefix, and puts revocation.dll in the
// place of Wine's revocation provider.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <wincrypt.h>

static BOOL add_root(const char *pem) {
    BYTE der[4096];
    DWORD size = sizeof der;
    HCERTSTORE roots = CertOpenStore(CERT_STORE_PROV_SYSTEM_W, 0, 0, CERT_SYSTEM_STORE_LOCAL_MACHINE, L"Root");
    return pem && roots && CryptStringToBinaryA(pem, 0, CRYPT_STRING_BASE64HEADER, der, &size, NULL, NULL) &&
           CertAddEncodedCertificateToStore(roots, X509_ASN_ENCODING, der, size, CERT_STORE_ADD_ALWAYS, NULL) &&
           CertCloseStore(roots, 0);
}

static BOOL replace_revocation_provider(void) {
    const char *job = CRYPT_OID_VERIFY_REVOCATION_FUNC;
    return CryptRegisterDefaultOIDFunction(X509_ASN_ENCODING, job, 0, L"revocation.dll") &&
           CryptUnregisterDefaultOIDFunction(X509_ASN_ENCODING, job, L"cryptnet.dll");
}

int main(void) {
    if (add_root(getenv("CA")) && replace_revocation_provider()) {
        return 0;
    }
    fprintf(stderr, "trust.exe has failed with error %lu\n", GetLastError());
    return 1;
}
