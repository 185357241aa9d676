# CBOW with position weights and subwords: a starting point for `tune`. It is many times slower
# than the defaults, and its accuracy has not been measured.
#   wordkiln train configs/best-vectors.yaml -i corpus.txt -o words.wk
model: cbow
position_weights: true  # learns what each place in the window means
char_ngrams: 4-6        # related word forms share rows, and unknown words get vectors
window: 10
dim: 100
epochs: 5
lr: 0.1
