extends: pretraining
inputs:
  - match: "fineweb/*.parquet"
    name: fineweb
    fields: {id: id, keep: [dump, date, language, language_score, token_count], drop: [file_path]}
    where: {language_score: {min: 0.65}}
  - match: "dolma/*.json.gz"
    name: dolma
    fields: {id: id, keep: [source, added, metadata.license], drop: [metadata.author]}
  - match: "chat/*.jsonl"
    name: chat
    fields: {text: "messages[].content", keep: ["messages[].role", rating]}
