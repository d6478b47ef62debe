# Two images from the unpacked full archive, which is the build's context:
#   docker build -f k8s/Dockerfile --target lockstep -t lockstep:0.1.0 .
#   docker build -f k8s/Dockerfile --target flink -t lockstep-flink:0.1.0 .

# Flink with the job jar, for the operator.
FROM flink:2.2.1-java17 AS flink
COPY lockstep-job.jar /opt/lockstep/
USER 9999:9999

# The command line: the single pod, the page and the loads.
FROM eclipse-temurin:17-jre AS lockstep
COPY bin /opt/lockstep/bin
COPY flink-conf /opt/lockstep/flink-conf
COPY lib /opt/lockstep/lib
COPY lockstep.jar lockstep-job.jar /opt/lockstep/
ENV PATH=/opt/lockstep/bin:$PATH
USER 9999:9999
ENTRYPOINT ["lockstep"]
