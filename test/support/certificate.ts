import { join } from "node:path";
import { execa } from "execa";

/** Writes a key and a certificate for 127.0.0.1 into the folder, and returns their files. */
export async function selfSigned(folder) {
  const key = join(folder, "key.pem");
  const cert = join(folder, "cert.pem");
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"];
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -keyout ${key} -out ${cert} ${subject}`;
  return { key, cert };
}
