"""One graph of the `encoder` ensemble: bert_encoder, glyph_encoder, pinyin_encoder or fusion."""
