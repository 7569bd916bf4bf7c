apiVersion: v1
kind: Service
metadata:
  {{- include "taint-exporter.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  # Headless, so that DNS lists each replica. Scraped through one address, their counters would alternate.
  clusterIP: None
  # An exporter that has lost the API server is not ready, and must still be scraped to say so.
  publishNotReadyAddresses: true
  selector:
    {{- include "taint-exporter.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: 10466
      targetPort: http
