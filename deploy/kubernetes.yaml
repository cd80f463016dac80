# The same as compose.yaml. Apply it through kustomization.yaml, which adds the two ConfigMaps.
# The Secret is yours to make: see docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rnnviz-app
spec:
  replicas: 2
  selector:
    matchLabels: {app: rnnviz-app}
  template:
    metadata:
      labels: {app: rnnviz-app}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would add variables that begin with RNNVIZ_
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: rnnviz
          ports:
            - containerPort: 8501
          envFrom:
            - configMapRef: {name: rnnviz-settings}
          env:
            - name: STREAMLIT_SERVER_COOKIE_SECRET
              valueFrom:
                secretKeyRef: {name: rnnviz, key: cookie-secret}
          resources:
            requests: {cpu: "2", memory: 1536Mi}
            limits: {memory: 2Gi}
          # Ready once it listens: a busy replica that left the pool would push its visitors onto the others.
          readinessProbe:
            tcpSocket: {port: 8501}
            periodSeconds: 2
          livenessProbe:
            exec:
              command: [python, /opt/rnnviz/healthcheck.py]
            initialDelaySeconds: 60
            timeoutSeconds: 10
            failureThreshold: 6
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: rnnviz-app
spec:
  clusterIP: None  # the name stands for every replica's address, so that nginx chooses
  selector: {app: rnnviz-app}
  ports:
    - port: 8501
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rnnviz-app
spec:
  podSelector:
    matchLabels: {app: rnnviz-app}
  policyTypes: [Ingress, Egress]  # in from the proxy alone, and nothing out
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: rnnviz-proxy}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rnnviz-proxy
spec:
  replicas: 1  # two could list the replicas in different orders, and send one cookie to different ones
  selector:
    matchLabels: {app: rnnviz-proxy}
  template:
    metadata:
      labels: {app: rnnviz-proxy}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: proxy
          image: docker.io/nginxinc/nginx-unprivileged:1.30-alpine
          args: [nginx, -p, /tmp, -c, nginx.conf, -g, "daemon off;"]
          ports:
            - containerPort: 8080
          env:
            - {name: NGINX_ENTRYPOINT_LOCAL_RESOLVERS, value: "1"}
            - {name: NGINX_ENVSUBST_OUTPUT_DIR, value: /tmp}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: PROXY_BASE_PATH
              valueFrom:
                configMapKeyRef: {name: rnnviz-settings, key: STREAMLIT_SERVER_BASE_URL_PATH}
            - {name: PROXY_LISTEN, value: "8080"}
            - name: PROXY_REPLICAS  # in full, since nginx uses no search domains
              value: server rnnviz-app.$(NAMESPACE).svc.cluster.local:8501 resolve;
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
          readinessProbe:
            tcpSocket: {port: 8080}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: template, mountPath: /etc/nginx/templates}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: template
          configMap: {name: rnnviz-nginx}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
---
# Point your Ingress or Gateway here. It needs no affinity of its own.
apiVersion: v1
kind: Service
metadata:
  name: rnnviz
spec:
  selector: {app: rnnviz-proxy}
  ports:
    - {port: 80, targetPort: 8080}
