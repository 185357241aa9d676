# A next-word model trained by sampled softmax: each word is set against a sample of the others.
# It is nearly as accurate as the full softmax, at a cost that does not grow with the vocabulary.
#
#   wordkiln train configs/lm-sampled-softmax.yaml -i corpus.txt.gz -o next.wk
#
# Every key is also a flag, and a flag wins: min_count is --min-count.

# input: [corpus.txt.gz]  # a sentence or a paragraph on each line
# valid: [held-out.txt]   # scored after each epoch; stops early and keeps the best epoch
# output: next.wk

model: lm
loss: sampled_softmax
negatives: 192            # draws that a block of words shares; more come closer to the full softmax
noise_exponent: 0.85      # they are drawn in proportion to their counts to this power

dim: 96                   # the length of a word's vectors; raise it for a large corpus
hidden: auto              # the hidden layer, twice dim
window: 3                 # words seen in order; those before them are seen as a fading sum

tokenizer: whitespace     # for raw prose use words, which folds case and splits off punctuation
min_count: 5              # rarer words become <unk>

epochs: auto              # fewer on a large corpus
l2: auto                  # these two keep it from memorising a small one
dropout: auto
