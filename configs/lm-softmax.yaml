# A next-word model trained by the full softmax. Each word is set against all others, so time grows
# with the vocabulary: use it for a few thousand words, or as a reference for the other losses.
#
#   wordkiln train configs/lm-softmax.yaml -i corpus.txt.gz -o next.wk
#
# Every key is also a flag, and a flag wins: max_vocab is --max-vocab.

# input: [corpus.txt.gz]  # a sentence or a paragraph on each line
# valid: [held-out.txt]   # scored after each epoch; stops early and keeps the best epoch
# output: next.wk

model: lm
loss: softmax
max_vocab: 20000          # other words become <unk>

dim: 96                   # the length of a word's vectors; raise it for a large corpus
hidden: auto              # the hidden layer, twice dim
window: 3                 # words seen in order; those before them are seen as a fading sum

epochs: auto              # fewer on a large corpus
