import { record } from "/recorder.js";

const form = document.querySelector("#login");
const recorder = record(form.password);
form.addEventListener("submit", () => {
  form.typing.value = JSON.stringify(recorder.sample());
});
