apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  containers:
    - name: app
      image: example.com/shop:1.0
      volumeMounts:
        - name: all
          mountPath: /etc/shop.conf
          subPath: shop.conf # want warning "an empty folder"
  volumes:
    - name: all
      configMap:
        name: settings
    - name: some
      configMap:
        name: settings
        items:
          - key: mail.conf # want
            path: mail.conf
