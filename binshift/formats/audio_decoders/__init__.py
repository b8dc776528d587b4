"""One module a way of decoding; `choose.open_audio` picks among them."""
