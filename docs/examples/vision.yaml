extends: standard
inputs:
  - match: "photos/**"
    path: "photos/{split}/{label}/*"
    fields: {keep: [split, label]}
  - match: "coco/annotations/*.json"
    path: "coco/annotations/instances_{split}.json"
    fields:
      keep: [split, annotations, categories, licenses, "images[].id", "images[].width", "images[].height"]
      drop: ["images[].coco_url", "images[].flickr_url", "images[].date_captured"]
      keys:
        "images[].file_name": {as: file}
        "annotations[].image_id": {as: "images[].id"}
  - match: "coco/**"
    path: "coco/{split}/*"
    fields: {keep: [split]}
