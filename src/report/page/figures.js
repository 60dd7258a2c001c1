// Offers each figure as SVG and as PNG. Both come from the picture that the page shows, which it thus holds only once.

// A browser has 96 pixels to the inch.
const PNG_SCALE = 300 / 96;

function pngAddress(image) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(image.naturalWidth * PNG_SCALE);
  canvas.height = Math.round(image.naturalHeight * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

for (const figure of document.querySelectorAll("figure")) {
  const image = figure.querySelector("img.wide");
  figure.querySelector("a[download$='.svg']").href = image.src;
  const png = figure.querySelector("a[download$='.png']");
  png.onclick = () => (png.href = pngAddress(image));
}
