# A classifier with a small file. l1 drives most weights to 0, and those are not stored.
#
#   wordkiln train configs/classifier-small.yaml -i data/tickets.csv -o tickets.wk

model: classifier
loss: one_vs_all
head: linear
l1: 1.0e-5                # higher is smaller and less accurate; use less with more records
