# The most accurate word vectors that we have found for about six times the usual time.
#   wordkiln train configs/best-vectors.yaml -i corpus.txt -o words.wk
model: skipgram
char_ngrams: 3-5  # related word forms share rows, and unknown words get vectors
dim: 192
window: 8
epochs: 5
lr: 0.03          # lower favours analogies, and higher favours similarity
