# A text classifier. These are the defaults: what is auto is chosen from the data.
#
#   wordkiln train configs/classifier.yaml -i data/tickets.csv -o tickets.wk
#
# Every key is also a flag, and a flag wins: label_field is --label-field.

# input: [tickets.csv]    # CSV, TSV, JSONL, __label__ lines or sparse data, relative to this file
# output: tickets.wk
# text_field: [subject, body]  # usual names, such as text and label, need not be given
# label_field: queue
# label_separator: "|"    # for several labels in one cell

model: classifier
loss: auto                # or softmax, one_vs_all, hsigmoid, sampled_softmax
head: auto                # or linear, low_rank
epochs: auto
class_weight: none        # balanced makes rare labels weigh as much as common ones

tokenizer: words          # folds case and splits off punctuation
word_ngrams: auto         # 2 for most data
char_ngrams: auto         # 3-5 for most data; 0 is several times faster
