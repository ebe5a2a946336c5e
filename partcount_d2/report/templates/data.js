// The counts, as report/page_data.py writes them, and each photo's files, as report/pictures.py does.

const [settings, means, photos] = ["#settings", "#means", "#photos"].map((id) => JSON.parse($(id).textContent));

for (const photo of photos) {
  photo.objects = photo.objects.map(([box, category, score, count, interval, atEdge, actual, trueIndex], index) => {
    const truth = photo.truth[trueIndex] ?? null;
    const obj = { photo, index, box, category, score, count, interval, atEdge, actual, truth };
    obj.doubt = doubt(obj);
    return obj;
  });
  photo.count = settings.outlines ? photo.objects.length : sum(photo.objects, (obj) => obj.count);
  photo.doubt = sum(photo.objects, (obj) => obj.doubt) / (photo.objects.length || 1);
}
const counted = photos.filter((photo) => !photo.error);
const objects = counted.flatMap((photo) => photo.objects);
const severalClasses = settings.categories.length > 1;

// The share of the count that may be wrong: all of it if the detection is false, and else the interval's reach.
function doubt({ score, count, interval }) {
  const reach = interval ? (interval[1] - count) / Math.max(interval[1], 1) : 0;
  return 1 - score * (1 - reach);
}

const trueCount = (obj) => obj.truth?.count ?? null;
// What follows a photo's count.
const countWords = ({ count, objects }) =>
  settings.outlines ? plural(count, "object") : `${plural(count, "part")} in ${several(objects.length, "object")}`;
const groupName = (group) => group || (means.groups.some((row) => row.group) ? "(no group)" : "All photos");
const fileOf = (photo, kind) => `${encodeURIComponent(settings.folder)}/${photo.key}${settings.endings[kind]}`;

function reportMissingFile() {
  $("#no-pictures").hidden = false;
}

// A photo's dots and crop windows are loaded when it is first shown. Its script calls receiveDetails.
const awaited = new Map();
const receiveDetails = (key, details) => awaited.get(key)(details);

function detailsOf(photo) {
  photo.details ??= new Promise((resolve) => {
    awaited.set(photo.key, resolve);
    document.head.append(html("script", { src: fileOf(photo, "details"), onerror: reportMissingFile }));
  });
  return photo.details;
}

const isSure = (obj) => obj.score >= settings.threshold;
const inMeans = (obj) => !obj.atEdge && isSure(obj);
