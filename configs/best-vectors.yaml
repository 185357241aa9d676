# Better word vectors than the defaults give, for a few times their cost.
#   wordkiln train configs/best-vectors.yaml -i corpus.txt -o words.wk
model: cbow
position_weights: true  # learns what each place in the window means
char_ngrams: 4-6        # related word forms share rows, and unknown words get vectors
window: 10
dim: 100
epochs: 5
lr: 0.1
