# Vectors for recommending the next item, from sequences or from a log of events.
#   wordkiln train configs/items.yaml -i events.csv -o items.wk \
#       --group-by user --order-by time --text-field item
model: skipgram
loss: sampled_softmax  # its scores rank by the chance of coming next, popularity included
negatives: 64
noise_exponent: 1      # the items to beat are the popular ones
dim: 192
epochs: 20
lr: 0.03
min_count: 1
subsample: 0           # a popular item is no stop word
