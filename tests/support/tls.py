"""Certificates for a server under test and for its clients, made by the openssl program."""

import ssl
import subprocess

CURVE = ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]


def openssl(*args):
    subprocess.run(["openssl", *map(str, args)], check=True, capture_output=True)


class Certificate:
    """Is an authority, which signs itself unless it has an `issuer`, and is good for `names`."""

    def __init__(self, folder, name, issuer=None, days=2, kind=CURVE, names="IP:127.0.0.1"):
        self.path, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        request = folder / f"{name}.csr"
        openssl(
            *("req", "-newkey", *kind, "-noenc", "-keyout", self.key, "-out", request),
            *("-subj", f"/CN={name}", "-addext", f"subjectAltName={names}"),
            *("-addext", "basicConstraints=critical,CA:true"),
        )
        signer = ["-CA", issuer.path, "-CAkey", issuer.key] if issuer else ["-key", self.key]
        openssl(
            *("x509", "-req", "-in", request, "-out", self.path, "-days", days),
            *("-copy_extensions", "copy", *signer),
        )

    def settings(self):
        return {"TlsCertificateFile": self.path, "TlsKeyFile": self.key}


def trusting(authority, identity=None):
    """Returns a context for the option `tls` of connect()."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(authority.path)
    if identity:
        context.load_cert_chain(identity.path, identity.key)
    return context
