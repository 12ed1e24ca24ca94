import type { Sample } from "ownhand";
import { pinPad } from "ownhand/pin-pad";
import { recordForm } from "ownhand/recorder";
import { signaturePad } from "ownhand/signature-pad";

const form = recordForm(document.forms[0]);
const pin = pinPad(document.getElementById("pin")!);
const signature = signaturePad(document.getElementById("signature")!);

const sample = (): Sample => ({ ...form.sample(), pin: pin.sample(), signature: signature.sample() });
Object.assign(window, { sample });
