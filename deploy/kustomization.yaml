# kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes.yaml
images:
  - name: rnnviz
    newName: registry.example.edu/rnnviz  # where you pushed the image
    newTag: "1"
configMapGenerator:
  - name: rnnviz-nginx
    files:
      - nginx.conf.template
  - name: rnnviz-settings
    literals:  # any RNNVIZ_ or STREAMLIT_ variable
      - STREAMLIT_SERVER_BASE_URL_PATH=/rnn/
      - RNNVIZ_WORKERS=2
