package mergemine;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;

/** `Trust BUNDLE.pem STORE.jks`: the JVM reads no PEM bundle, and keytool takes one certificate a start. */
public class Trust {
    public static void main(String[] arguments) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (FileInputStream bundle = new FileInputStream(arguments[0]);
                FileOutputStream output = new FileOutputStream(arguments[1])) {
            for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
                store.setCertificateEntry("ca" + store.size(), each);
            }
            store.store(output, new char[0]);
        }
    }
}
