- id: karmadapn
  name: karmadapn check
  description: Check where Karmada will place replicas. Give -f and --state in args.
  entry: karmadapn check --base git:HEAD
  language: golang
  pass_filenames: false
  files: \.(ya?ml|json)$
