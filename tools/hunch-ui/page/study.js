// Whose film it is, in the words of its own file.
import { h } from "./dom.js";

// A name is family^given^middle^prefix^suffix, and may follow in other scripts after each "=".
function personName(name) {
  const spell = (script) => {
    const [family, ...rest] = script.split("^");
    return [family, rest.filter(Boolean).join(" ")].filter(Boolean).join(", ");
  };
  return name.split("=").map(spell).filter(Boolean).join(" · ");
}

const day = (date) => date.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");

export const patientName = (study) => personName(study.PatientName) || "No name";

export const studyDetails = (study) => [
  study.PatientID && `ID ${study.PatientID}`,
  study.PatientBirthDate && `born ${day(study.PatientBirthDate)}`,
  study.PatientSex,
  study.AccessionNumber && `Accession ${study.AccessionNumber}`,
  study.StudyDate && `Study ${day(study.StudyDate)}`,
].filter(Boolean);

// <bdi> keeps a name that runs from right to left from turning what follows it.
export const patientLine = (study) =>
  [h("b", h("bdi", patientName(study))), studyDetails(study).map((text) => h("bdi.muted", text))];
